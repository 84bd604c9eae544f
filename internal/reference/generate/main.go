// Generate writes docs/fields.md. It is run by hack/generate, from the root of the repository.
package main

import (
	"log"
	"os"

	"plumb.dev/plumb/internal/reference"
)

func main() {
	if err := os.WriteFile("docs/fields.md", []byte(reference.Markdown()), 0o644); err != nil {
		log.Fatal(err)
	}
}
