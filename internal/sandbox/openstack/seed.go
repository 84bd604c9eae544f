package openstack

import "net/netip"

const (
	region   = "RegionOne"
	password = "sandbox"

	// The seeded identities are the same in every sandbox, so that output
	// which shows them can be compared from run to run.
	adminProjectID     = "ad000000000000000000000000000001"
	demoProjectID      = "de000000000000000000000000000001"
	adminUserID        = "ad000000000000000000000000000002"
	demoUserID         = "de000000000000000000000000000002"
	readerCredentialID = "de000000000000000000000000000003"
)

// zones are the availability zones of every service.
var zones = []string{"az1", "az2"}

// seed gives an empty cloud what the lab starts with, and the two security
// groups that the quick start attaches.
func (s *state) seed() error {
	if len(s.users.keys()) > 0 {
		return nil
	}
	s.seedIdentities()
	admin := &call{state: s, token: token{UserID: adminUserID, ProjectID: adminProjectID, Roles: adminRoles}}
	s.flavors.put(flavor{ID: "small", Name: "small", VCPUs: 1, RAM: 1024, Disk: 10, Public: true, RxTxFactor: 1})
	s.flavors.put(flavor{ID: "medium", Name: "medium", VCPUs: 2, RAM: 4096, Disk: 20, Public: true, RxTxFactor: 1})
	s.volumeTypes.put(volumeType{ID: newUUID(), Name: defaultVolumeType, Description: "Default Volume Type", Public: true})
	s.storeImage(admin.newImage(imageSettings{Name: "lab-image", Visibility: "public", DiskFormat: "raw", ContainerFormat: "bare"}), make([]byte, 1024))
	return admin.seedNetworking()
}

func (s *state) seedIdentities() {
	s.addProject(project{ID: adminProjectID, Name: "admin"})
	s.addProject(project{ID: demoProjectID, Name: "demo"})
	s.users.put(user{ID: adminUserID, Name: "admin", ProjectID: adminProjectID, Roles: adminRoles})
	s.users.put(user{ID: demoUserID, Name: "demo", ProjectID: demoProjectID, Roles: memberRoles})
	s.credentials.put(credential{
		ID: readerCredentialID, Name: "reader", Secret: password,
		UserID: demoUserID, ProjectID: demoProjectID, Roles: []string{roleReader},
	})
}

func (c *call) seedNetworking() error {
	for _, name := range []string{"monitoring", "backup"} {
		c.addSecurityGroup(securityGroup{standard: c.newStandard(demoProjectID), Name: name, Stateful: true})
	}
	public, err := c.createNetwork(c.newStandard(adminProjectID), networkInput{
		Name: given("public"), External: given(true), IsDefault: given(true),
		NetworkType: flatNetwork, PhysicalNetwork: "public",
	})
	if err != nil {
		return err
	}
	_, err = c.createSubnet(c.newStandard(adminProjectID), subnetInput{
		Name: given("public"), NetworkID: public.ID, IPVersion: 4,
		CIDR: netip.MustParsePrefix("203.0.113.0/24"), EnableDHCP: given(false),
	})
	return err
}
