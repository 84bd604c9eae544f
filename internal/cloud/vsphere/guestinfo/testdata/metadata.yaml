instance-id: edge-1
local-hostname: edge-1
network:
  ethernets:
    id0:
      accept-ra: false
      addresses:
      - 192.0.2.11/24
      - 2001:db8::11/64
      dhcp4: false
      dhcp6: false
      gateway4: 192.0.2.1
      gateway6: 2001:db8::1
      match:
        macaddress: "10:50:56:12:34:56"
      mtu: 9000
      nameservers:
        addresses:
        - 192.0.2.53
        search:
        - example.com
      routes:
      - metric: 0
        to: 0.0.0.0/0
        via: 192.0.2.2
      - to: 2001:db8:1::7/128
        via: 2001:db8::2
      - to: 10.0.0.7/32
        via: 192.0.2.3
      set-name: eth0
      wakeonlan: true
    id1:
      accept-ra: true
      dhcp4: true
      dhcp4-overrides:
        hostname: other
        route-metric: 200
        send-hostname: true
        use-dns: false
        use-domains: route
        use-hostname: false
        use-mtu: true
        use-ntp: false
        use-routes: false
      dhcp6: true
      match:
        macaddress: 00:50:56:ab:cd:ef
      routes:
      - to: 10.0.0.7/32
        via: 192.0.2.3
      set-name: storage
      wakeonlan: true
  version: 2
wait-on-network:
  ipv4: true
  ipv6: true
