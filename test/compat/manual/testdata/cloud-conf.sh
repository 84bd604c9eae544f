# shellcheck shell=bash
save '[Global]' cloud.conf
plumb config check --strict cloud.conf
