package kind

import "plumb.dev/plumb/internal/engine"

// Boot is user data that depends on what the cloud chooses, such as an address. Its calls on the Resolver are
// dependencies of its server.
type Boot func(*engine.Resolver) Booting

// Booting is what a server is to boot with.
type Booting struct {
	// Fingerprint is compared in place of the user data, which may hold something new each time, such as a token.
	Fingerprint string
	// Notes are kept with the server's mark.
	Notes map[string]string
	// Explain describes what differs from a server that has those notes.
	Explain func(notes map[string]string) string
	// UserData is called only when the server is created.
	UserData func() ([]byte, error)
}

// Addressed is the state of a port.
type Addressed interface{ FirstAddress() string }
