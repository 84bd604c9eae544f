terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

variable "groups_per_port" { type = number }

resource "openstack_networking_network_v2" "w" { name = "w" }

resource "openstack_networking_subnet_v2" "w" {
  name       = "w"
  network_id = openstack_networking_network_v2.w.id
  cidr       = "10.20.0.0/22"
}

resource "openstack_networking_secgroup_v2" "g" {
  count                = 5
  name                 = "g${count.index}"
  delete_default_rules = true
}

resource "openstack_networking_secgroup_rule_v2" "r" {
  count             = 50
  security_group_id = openstack_networking_secgroup_v2.g[floor(count.index / 10)].id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 8000 + count.index % 10
  port_range_max    = 8000 + count.index % 10
}

resource "openstack_networking_port_v2" "p" {
  count              = 100
  name               = "p${count.index}"
  network_id         = openstack_networking_network_v2.w.id
  security_group_ids = [for i in range(var.groups_per_port) : openstack_networking_secgroup_v2.g[(count.index + i) % 5].id]
  fixed_ip { subnet_id = openstack_networking_subnet_v2.w.id }
}

resource "openstack_compute_instance_v2" "s" {
  count       = 10
  name        = "s${count.index}"
  flavor_name = "small"
  image_name  = "lab-image"
  network { port = openstack_networking_port_v2.p[count.index].id }
}
