# shellcheck shell=bash
save 'name: edge-1' machine.yaml
run 'plumb apply'
says 'VSphereMachine/edge-1: created'

tail -n +2 "$(block addressRules)" >>machine.yaml
export PLUMB_OWNER=shop
try plumb addresses --sandbox -f machine.yaml
says '192.168.20.11 +InternalIP'

try plumb apply --sandbox -f "$(block machineTemplateRef)" --yes
says 'VSphereMachine/workers-3: created'
