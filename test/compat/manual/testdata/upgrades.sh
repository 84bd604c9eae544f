# shellcheck shell=bash
# These need a cluster whose servers run.
elsewhere 'plumb upgrade cluster' TestUpgradingKubernetes
elsewhere 'plumb restore cluster' TestUpgradingKubernetes
elsewhere 'plumb rotate credentials' TestRotating
elsewhere 'plumb rotate ca' TestRotating
