// Package executabletest makes files that pass for plumb-controller, which takes minutes to compile. They cannot run.
package executabletest

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Stub describes such a file. The zero value suits a plumb without a version, such as a test's, and servers on amd64.
type Stub struct {
	Machine          elf.Machine
	Package, Version string
	Dynamic          bool
}

// Write puts the zero Stub into dir, and returns its path, for PLUMB_CONTROLLER.
func Write(dir string) string { return Stub{}.Write(filepath.Join(dir, "plumb-controller")) }

// Write creates the file, and returns its path. It panics if it cannot.
func (s Stub) Write(path string) string {
	if err := os.WriteFile(path, s.bytes(), 0o600); err != nil {
		panic(err)
	}
	return path
}

// bytes returns an ELF header and one data segment, which has the build information as Go's linker lays it out.
func (s Stub) bytes() []byte {
	const (
		headerSize, segmentSize, dataOffset = 64, 56, 256
		inlineStrings                       = 2
	)
	sentinel := strings.Repeat("-", 16)
	modules := fmt.Sprintf("%spath\t%s\nmod\tplumb.dev/plumb\t%s\t\n%[1]s", sentinel, cmp.Or(s.Package, "plumb.dev/plumb/cmd/plumb-controller"), cmp.Or(s.Version, "(devel)"))
	data := make([]byte, 32)
	copy(data, append([]byte("\xff Go buildinf:"), 8, inlineStrings))
	for _, text := range []string{"go1.26", modules} {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}

	size := uint64(len(data))
	segments := []elf.Prog64{{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_W), Off: dataOffset, Vaddr: dataOffset, Filesz: size, Memsz: size}}
	if s.Dynamic {
		segments = append(segments, elf.Prog64{Type: uint32(elf.PT_INTERP)})
	}
	header := elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: uint16(cmp.Or(s.Machine, elf.EM_X86_64)), Version: uint32(elf.EV_CURRENT),
		Phoff: headerSize, Ehsize: headerSize, Phentsize: segmentSize, Phnum: uint16(len(segments)),
	}
	copy(header.Ident[:], append([]byte(elf.ELFMAG), byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)))

	// Writing to memory never fails.
	var out bytes.Buffer
	_ = binary.Write(&out, binary.LittleEndian, header)
	_ = binary.Write(&out, binary.LittleEndian, segments)
	out.Write(make([]byte, dataOffset-out.Len()))
	return append(out.Bytes(), data...)
}
