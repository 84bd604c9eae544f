// Package kind holds what the kinds of every OpenStack service have in common: their names,
// helpers for import filters, and the ways in which a stamp is stored.
package kind

// Instance is a server as a Node sees it. Only the cloud controller manager has this kind.
const Instance = "Instance"
