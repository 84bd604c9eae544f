# shellcheck shell=bash
go() { [[ "$1 $2" == "run ./cmd/plumb" ]] && plumb "${@:3}"; }
run 'go run'
save 'Plan: 3 to update' plan
[[ $(<said) == *"$(<plan)"* ]]

sed -i 's/^  sandbox:/  mycloud:/' clouds.yaml
run 'plumb init'
says 'Plan: 12 to create'
