package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"plumb.dev/plumb/internal/cloud/config/ini"
)

const accented = "Grüße-пароль-日本語"

func wide(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func complaints(findings ini.Findings) error {
	if findings.Err() == nil {
		return nil
	}
	return fmt.Errorf("%v", findings)
}

func noVariables(string) string { return "" }

// TestFilesAsPeopleSaveThem wants the clean file's result, or where there is no telling, a message that names the cause.
func TestFilesAsPeopleSaveThem(t *testing.T) {
	type result struct{ user, password string }
	vsphere := func(data []byte) (result, error) {
		conf, reading := ReadVSphereConf("file", data, noVariables)
		if err := complaints(reading.Findings); err != nil {
			return result{}, err
		}
		return result{conf.VCenters[0].User, conf.VCenters[0].Password}, nil
	}
	for name, file := range map[string]struct {
		text string
		yaml bool
		read func([]byte) (result, error)
	}{
		"clouds.yaml": {
			"clouds:\n  a:\n    auth:\n      auth_url: https://cloud.test/v3\n      username: 007\n      password: " + accented + "\n      project_id: no\n      user_domain_id: default\n", true,
			func(data []byte) (result, error) {
				config, _, err := ParseCloudsYAML("file", data, "")
				return result{config.Username, string(config.Password)}, err
			},
		},
		"cloud.conf": {
			"[Global]\nauth-url=https://cloud.test/v3\nusername=007\npassword=" + accented + "\ntenant-id=no\ndomain-id=default\n", false,
			func(data []byte) (result, error) {
				conf, findings := parseCloudConf("file", data)
				return result{conf.Global.Username, string(conf.Global.Password)}, complaints(findings)
			},
		},
		"vsphere.conf in YAML": {"global:\n  server: vc.test\n  user: 007\n  password: " + accented + "\n", true, vsphere},
		"vsphere.conf in INI":  {"[Global]\nserver = vc.test\nuser = 007\npassword = " + accented + "\n", false, vsphere},
	} {
		type saving struct{ text, complaint string }
		savings := map[string]saving{
			"clean": {text: file.text}, "byte order mark": {text: "\uFEFF" + file.text},
			"UTF-16LE": {text: wide(strings.ReplaceAll(file.text, "\n", "\r\n"), false)}, "UTF-16BE": {text: wide(file.text, true)},
			"CRLF": {text: strings.ReplaceAll(file.text, "\n", "\r\n")}, "no last line end": {text: strings.TrimSpace(file.text)},
			"trailing tabs": {text: strings.ReplaceAll(file.text, "\n", "\t\n")},
			"Latin-1":       {strings.ReplaceAll(file.text, accented, "Gr\xfc\xdfe"), "UTF-8"},
			"too large":     {file.text + strings.Repeat("# padding\n", 110_000), "iB"},
		}
		if file.yaml {
			savings["empty documents"] = saving{text: "---\n# nothing\n---\n" + file.text + "---\n"}
			savings["indented with tabs"] = saving{strings.ReplaceAll(file.text, "  ", "\t"), "tab"}
			savings["a merge key"] = saving{text: strings.Replace(file.text, "password: "+accented, "<<: &secret {password: "+accented+"}", 1)}
		} else {
			savings["indented with tabs"] = saving{text: strings.ReplaceAll(file.text, "\n", "\n\t")}
		}
		for how, saved := range savings {
			switch got, err := file.read([]byte(saved.text)); {
			case saved.complaint == "" && (err != nil || got != result{"007", accented}):
				t.Errorf("%s, %s: got %q, %v", name, how, got, err)
			case saved.complaint != "" && (err == nil || !strings.Contains(err.Error(), saved.complaint)):
				t.Errorf("%s, %s: got %q, %v; want an error that says %q", name, how, got, err, saved.complaint)
			}
		}
	}
}

func FuzzParseCloudConf(f *testing.F) {
	legacy, err := os.ReadFile("testdata/legacy-cloud.conf")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(legacy))
	f.Add("[Global]\nauth-url=\"https://a\\\n/v3\" ; b\n[LoadBalancerClass \"x\"]\nfloating-subnet=!~a.*\nfloating-subnet-tags=&a,b\n")
	f.Fuzz(func(t *testing.T, file string) {
		if strings.Contains(file, "-file") || strings.Contains(file, "_file") || strings.Contains(file, "clouds") {
			t.Skip("it would open a file")
		}
		conf, findings := parseCloudConf("cloud.conf", []byte(file))
		if findings.Err() == nil && conf.Global.AuthURL == "" {
			t.Error("a usable file has no auth-url")
		}
	})
}
