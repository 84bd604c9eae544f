package kind

// Instance is a server as a Node sees it. Only the cloud controller manager has this kind.
const Instance = "Instance"
