package openstack

import "net/http"

var cinderVersions = versionRange{service: "volume", major: 3, first: 0, last: 70}

// The microversions that changed what the sandbox serves.
const (
	cinderMetadataETag  = 15
	cinderStrictFilters = 31
	cinderExtendInUse   = 42
	cinderTimeFilters   = 60
	cinderVolumeTypeID  = 63
	cinderSnapshotInUse = 66
)

type cinderTables struct {
	volumes     *table[volume]
	volumeTypes *table[volumeType]
	snapshots   *table[snapshot]

	volumesByProject  *index[volume]
	volumesByServer   *index[volume]
	volumesByType     *index[volume]
	snapshotsByVolume *index[snapshot]
}

func newCinderTables(db *database) cinderTables {
	t := cinderTables{
		volumes:     newTable[volume](db, "volumes"),
		volumeTypes: newTable[volumeType](db, "volume_types"),
		snapshots:   newTable[snapshot](db, "snapshots"),
	}
	t.volumesByProject = t.volumes.indexBy(func(vol volume) string { return vol.ProjectID })
	t.volumesByServer = t.volumes.indexBy(func(vol volume) string { return vol.Attachment.ServerID })
	t.volumesByType = t.volumes.indexBy(func(vol volume) string { return vol.TypeID })
	t.snapshotsByVolume = t.snapshots.indexBy(func(snap snapshot) string { return snap.VolumeID })
	return t
}

func cinder() service {
	versions := func(status int) handler {
		return func(c *call) (reply, error) {
			return enveloped(status, "versions", []apiVersion{cinderVersions.document(c.origin + "/volume/v3/")})
		}
	}
	return service{
		prefix: "/volume",
		open:   routes{"GET /": versions(http.StatusMultipleChoices), "GET /v3": versions(http.StatusOK)},
		routes: routes{
			"GET /v3/{project}/os-availability-zone": (*call).listZones,
			"GET /v3/{project}/limits":               (*call).showVolumeLimits,

			"GET /v3/{project}/types":         (*call).listVolumeTypes,
			"POST /v3/{project}/types":        forAdmins(policyForbids("volume_extension:type_create"), (*call).createVolumeType),
			"GET /v3/{project}/types/{id}":    show("volume_type", (*call).volumeType, (*call).viewVolumeType),
			"DELETE /v3/{project}/types/{id}": forAdmins(policyForbids("volume_extension:type_delete"), on((*call).volumeType, (*call).deleteVolumeType)),
			"PUT /v3/{project}/types/{id}":    editVolumeType((*call).updateVolumeType),

			"POST /v3/{project}/types/{id}/extra_specs":         editVolumeType((*call).addTypeSpecs),
			"DELETE /v3/{project}/types/{id}/extra_specs/{key}": editVolumeType((*call).removeTypeSpec),

			"GET /v3/{project}/snapshots":         (*call).listSnapshots,
			"GET /v3/{project}/snapshots/detail":  (*call).listSnapshots,
			"POST /v3/{project}/snapshots":        (*call).createSnapshot,
			"GET /v3/{project}/snapshots/{id}":    show("snapshot", (*call).snapshot, (*call).viewSnapshot),
			"DELETE /v3/{project}/snapshots/{id}": on((*call).snapshot, (*call).deleteSnapshot),

			"GET /v3/{project}/volumes":              (*call).listVolumes,
			"GET /v3/{project}/volumes/detail":       (*call).listVolumes,
			"POST /v3/{project}/volumes":             withBody(decodeMember, "volume", (*call).createVolume),
			"GET /v3/{project}/volumes/{id}":         onVolume((*call).showVolume),
			"PUT /v3/{project}/volumes/{id}":         onVolume((*call).updateVolume),
			"DELETE /v3/{project}/volumes/{id}":      onVolume((*call).deleteVolume),
			"POST /v3/{project}/volumes/{id}/action": onVolume((*call).actOnVolume),

			"GET /v3/{project}/volumes/{id}/metadata":          onVolume((*call).showVolumeMetadata),
			"POST /v3/{project}/volumes/{id}/metadata":         onVolume((*call).writeVolumeMetadata),
			"PUT /v3/{project}/volumes/{id}/metadata":          onVolume((*call).writeVolumeMetadata),
			"GET /v3/{project}/volumes/{id}/metadata/{key}":    onVolume((*call).showVolumeMetadataItem),
			"PUT /v3/{project}/volumes/{id}/metadata/{key}":    onVolume((*call).putVolumeMetadataItem),
			"DELETE /v3/{project}/volumes/{id}/metadata/{key}": onVolume((*call).deleteVolumeMetadataItem),
		},
		admit: func(c *call) error {
			if c.param("project") != c.token.ProjectID {
				return badRequest("Malformed request url")
			}
			return cinderVersions.negotiate(c)
		},
		errorBody: faultBody,
	}
}
