package bootstrap

// Controller says where a control-plane server gets plumb-controller.
type Controller struct {
	// URL is the address of the gzipped binary, and SHA256 the hex digest of the unpacked one.
	URL, SHA256 string
	// InGlance means that the download needs a token, which the server gets with [Secrets.Cloud].
	InGlance bool
}
