# shellcheck shell=bash
# The sandbox's servers run nothing, so a cluster on it has no add-ons to compare.
elsewhere 'Addon/cilium' TestAnUpdateChangesAddonsWithoutNewServers
