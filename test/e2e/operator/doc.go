// Package operator tests the operator from outside: objects go into a real API
// server, the operator runs under the RBAC that Plumb ships, and the tests look
// at the cloud itself. They are the same on the sandbox and on the lab.
package operator
