"""Prints, as JSON, what cloud-init makes of the guestinfo in the environment.

Only its decoders, parsers and schema are called: no boot stage runs, and nothing is contacted.
"""

import json
import logging

from cloudinit.config import schema
from cloudinit.net import network_state
from cloudinit.sources import DataSourceVMware as vmware


class Complaints(logging.Handler):
    def emit(self, record):
        raise SystemExit("cloud-init complains: " + record.getMessage())


logging.getLogger().addHandler(Complaints(logging.WARNING))

user_data = vmware.guestinfo_envvar("userdata")
schema.validate_cloudconfig_schema(vmware.load_json_or_yaml(user_data), schema.get_schema(), strict=True)

metadata = vmware.process_metadata(vmware.load_json_or_yaml(vmware.guestinfo_envvar("metadata")))
state = network_state.parse_net_config_data(metadata["network"]["config"], skip_broken=False)

lines = []
for nic in state.iter_interfaces():
    lines.append(f"{nic['name']} {nic['mac_address']} mtu {nic['mtu']}")
    for subnet in nic["subnets"]:
        keys = ("type", "address", "prefix", "gateway", "metric", "dns_nameservers", "dns_search")
        lines.append("  " + " ".join(str(subnet[key]) for key in keys if key in subnet))
        for route in subnet.get("routes", []):
            lines.append(f"    {route['network']}/{route['prefix']} via {route['gateway']}")

print(json.dumps({"Hostname": metadata["local-hostname"], "UserData": user_data, "Network": lines}))
