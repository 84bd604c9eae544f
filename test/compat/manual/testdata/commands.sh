# shellcheck shell=bash
unset PLUMB_SANDBOX_DIR
run 'plumb sandbox'
says 'Server/workers-3: created'
