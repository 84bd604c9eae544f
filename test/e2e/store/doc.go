// Package store holds one suite for the state store, and runs it on a folder, on SeaweedFS and,
// with PLUMB_TEST_CLOUD=lab, on Swift. The keys in testdata were made for these tests and guard nothing.
package store
