// Package safety tests that nothing is destroyed, unplugged or exposed unless the plan showed it and the user
// approved. It runs the command line through random sequences on a project that was built by hand, while package
// checker watches the cloud.
package safety
