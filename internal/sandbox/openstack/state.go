package openstack

import "time"

// state is the whole cloud. Only a transaction may touch it.
type state struct {
	database
	options Options
	quotas  map[string]int

	// now is when the present request arrived or, during a late step, when
	// that step was due.
	now   time.Time
	steps *table[step]
	queue []step // the earliest first

	keystoneTables
	neutronTables
	novaTables
	cinderTables
	octaviaTables
	images       *table[image]
	pluginRoutes map[string]routes // by service
}

func newState(opts Options) *state {
	s := &state{options: opts, quotas: map[string]int{}}
	db := &s.database
	db.tables = map[string]storedTable{}
	s.steps = newTable[step](db, "steps")
	s.keystoneTables = newKeystoneTables(db)
	s.neutronTables = newNeutronTables(db)
	s.novaTables = newNovaTables(db)
	s.cinderTables = newCinderTables(db)
	s.images = newTable[image](db, "images")
	s.octaviaTables = newOctaviaTables(db)
	s.pluginRoutes = installPlugins(db)
	return s
}
