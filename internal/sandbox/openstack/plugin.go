package openstack

import "maps"

// A plugin adds a collection to one of the services. It suits a kind that no other part of the sandbox refers to,
// which then needs only a file of its own that calls register.
type plugin struct {
	// service is the prefix of the service's paths, such as /network.
	service string
	// extension is the alias under which Neutron announces the collection, if it does.
	extension string
	// install creates the collection's tables in a new cloud, and returns its routes.
	install func(*database) routes
}

var plugins []plugin

// register must be called from an init function.
func register(p plugin) {
	plugins = append(plugins, p)
	if p.extension != "" {
		extensions = append(extensions, p.extension)
	}
}

// installPlugins returns the routes of all plugins, by service.
func installPlugins(db *database) map[string]routes {
	byService := map[string]routes{}
	for _, p := range plugins {
		if byService[p.service] == nil {
			byService[p.service] = routes{}
		}
		maps.Copy(byService[p.service], p.install(db))
	}
	return byService
}
