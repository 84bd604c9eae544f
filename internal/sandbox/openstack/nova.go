package openstack

import "net/http"

var novaVersions = versionRange{service: "compute", major: 2, first: 1, last: 93}

// The microversions that changed what the sandbox serves.
const (
	novaKeyTypes        = 2
	novaLocks           = 9
	novaDescriptions    = 19
	novaTags            = 26
	novaNetworksNeeded  = 37
	novaEmbeddedFlavor  = 47
	novaTagsAtCreate    = 52
	novaSinglePolicy    = 64
	novaAttachmentTags  = 70
	novaServerGroups    = 71
	novaLockReasons     = 73
	novaStrictQueries   = 75
	novaDeleteOnAttach  = 79
	novaEditAttachments = 85
	novaLenientKeyNames = 92
)

type novaTables struct {
	flavors        *table[flavor]
	keyPairs       *table[keyPair]
	serverGroups   *table[serverGroup]
	servers        *table[server]
	deletedServers *table[server]

	serversByProject   *index[server]
	serversByGroup     *index[server]
	serversByHost      *index[server]
	serversByGroupHost *index[server]
}

func newNovaTables(db *database) novaTables {
	t := novaTables{
		flavors:        newTable[flavor](db, "flavors"),
		keyPairs:       newTable[keyPair](db, "keypairs"),
		serverGroups:   newTable[serverGroup](db, "server_groups"),
		servers:        newTable[server](db, "servers"),
		deletedServers: newTable[server](db, "deleted_servers"),
	}
	t.serversByProject = t.servers.indexBy(func(v server) string { return v.ProjectID })
	t.serversByGroup = t.servers.indexBy(func(v server) string { return v.Hints.Group })
	t.serversByHost = t.servers.indexBy(func(v server) string { return v.Host.Name })
	t.serversByGroupHost = t.servers.indexBy(func(v server) string { return groupHostKey(v.Hints.Group, v.Host) })
	return t
}

func nova() service {
	version := func(c *call) apiVersion { return novaVersions.document(c.origin + "/compute/v2.1/") }
	return service{
		prefix: "/compute",
		open: routes{
			"GET /":     func(c *call) (reply, error) { return enveloped(http.StatusOK, "versions", []apiVersion{version(c)}) },
			"GET /v2.1": func(c *call) (reply, error) { return enveloped(http.StatusOK, "version", version(c)) },
		},
		routes: routes{
			"GET /v2.1/os-availability-zone":        (*call).listZones,
			"GET /v2.1/os-availability-zone/detail": forAdmins(policyForbids("os_compute_api:os-availability-zone:detail"), (*call).listZones),
			"GET /v2.1/limits":                      (*call).showComputeLimits,
			"GET /v2.1/os-security-groups":          (*call).listGroupsForNova,
			"GET /v2.1/os-security-groups/{id}":     (*call).showGroupForNova,

			"GET /v2.1/flavors":         (*call).listFlavors,
			"GET /v2.1/flavors/detail":  (*call).listFlavors,
			"POST /v2.1/flavors":        manageFlavors("create", (*call).createFlavor),
			"GET /v2.1/flavors/{id}":    show("flavor", (*call).flavor, (*call).viewFlavor),
			"DELETE /v2.1/flavors/{id}": manageFlavors("delete", on((*call).flavor, (*call).deleteFlavor)),
			"PUT /v2.1/flavors/{id}":    editFlavor((*call).describeFlavor),

			"GET /v2.1/flavors/{id}/os-extra_specs":          show("extra_specs", (*call).flavor, (*call).viewExtraSpecs),
			"POST /v2.1/flavors/{id}/os-extra_specs":         editFlavor((*call).addExtraSpecs),
			"DELETE /v2.1/flavors/{id}/os-extra_specs/{key}": editFlavor((*call).removeExtraSpec),

			"GET /v2.1/os-keypairs":         (*call).listKeyPairs,
			"POST /v2.1/os-keypairs":        (*call).createKeyPair,
			"GET /v2.1/os-keypairs/{id}":    on((*call).keyPair, (*call).showKeyPair),
			"DELETE /v2.1/os-keypairs/{id}": on((*call).keyPair, (*call).deleteKeyPair),

			"GET /v2.1/os-server-groups":         (*call).listServerGroups,
			"POST /v2.1/os-server-groups":        (*call).createServerGroup,
			"GET /v2.1/os-server-groups/{id}":    show("server_group", (*call).serverGroup, (*call).viewServerGroup),
			"DELETE /v2.1/os-server-groups/{id}": on((*call).serverGroup, (*call).deleteServerGroup),

			"GET /v2.1/servers":              (*call).listServers,
			"GET /v2.1/servers/detail":       (*call).listServers,
			"POST /v2.1/servers":             withBody(decodeMember, "server", (*call).createServer),
			"GET /v2.1/servers/{id}":         onServer((*call).showServer),
			"PUT /v2.1/servers/{id}":         onServer((*call).updateServer),
			"DELETE /v2.1/servers/{id}":      onUnlockedServer((*call).deleteServer),
			"POST /v2.1/servers/{id}/action": onServer((*call).actOnServer),

			"GET /v2.1/servers/{id}/tags":          onServerTags((*call).listServerTags),
			"PUT /v2.1/servers/{id}/tags":          onServerTags((*call).replaceServerTags),
			"DELETE /v2.1/servers/{id}/tags":       onServerTags((*call).clearServerTags),
			"GET /v2.1/servers/{id}/tags/{tag}":    onServerTags((*call).checkServerTag),
			"PUT /v2.1/servers/{id}/tags/{tag}":    onServerTags((*call).addServerTag),
			"DELETE /v2.1/servers/{id}/tags/{tag}": onServerTags((*call).deleteServerTag),

			"GET /v2.1/servers/{id}/metadata":          onServer((*call).showServerMetadata),
			"POST /v2.1/servers/{id}/metadata":         onUnlockedServer((*call).writeServerMetadata),
			"PUT /v2.1/servers/{id}/metadata":          onUnlockedServer((*call).writeServerMetadata),
			"GET /v2.1/servers/{id}/metadata/{key}":    onServer((*call).showServerMetadataItem),
			"PUT /v2.1/servers/{id}/metadata/{key}":    onUnlockedServer((*call).putServerMetadataItem),
			"DELETE /v2.1/servers/{id}/metadata/{key}": onUnlockedServer((*call).deleteServerMetadataItem),

			"GET /v2.1/servers/{id}/os-interface":           onServer((*call).listInterfaces),
			"POST /v2.1/servers/{id}/os-interface":          onUnlockedServer((*call).attachInterface),
			"GET /v2.1/servers/{id}/os-interface/{port}":    onServer((*call).showInterface),
			"DELETE /v2.1/servers/{id}/os-interface/{port}": onUnlockedServer((*call).detachInterface),

			"GET /v2.1/servers/{id}/os-volume_attachments":             onServer((*call).listVolumeAttachments),
			"POST /v2.1/servers/{id}/os-volume_attachments":            onUnlockedServer((*call).attachVolume),
			"GET /v2.1/servers/{id}/os-volume_attachments/{volume}":    onServer((*call).showVolumeAttachment),
			"PUT /v2.1/servers/{id}/os-volume_attachments/{volume}":    onServer((*call).updateVolumeAttachment),
			"DELETE /v2.1/servers/{id}/os-volume_attachments/{volume}": onUnlockedServer((*call).detachVolume),
		},
		admit:     novaVersions.negotiate,
		errorBody: faultBody,
	}
}

func (c *call) novaLinks(collection, id string) []link {
	return []link{
		{"self", c.origin + "/compute/v2.1/" + collection + "/" + id},
		{"bookmark", c.origin + "/compute/" + collection + "/" + id},
	}
}

func policyForbids(rule string) error {
	return forbidden("Policy doesn't allow %s to be performed.", rule)
}
