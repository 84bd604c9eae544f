package config

import (
	"regexp"
	"slices"
	"strings"
)

// The keys of a cloud that Plumb honours. The variable for each is OS_ and the key in capitals.
var (
	// loginKeys say who logs in, where and for what. Their variables fill in what a named cloud leaves out.
	loginKeys = []string{
		"auth_type", "auth_url", "username", "user_id", "password", "trust_id", "token",
		"application_credential_id", "application_credential_name", "application_credential_secret",
		"region_name", "project_id", "project_name", "user_domain_id", "user_domain_name",
		"project_domain_id", "project_domain_name", "domain_id", "domain_name", "default_domain_id", "default_domain_name",
	}
	// transportKeys cannot lead to another cloud or project. Their variables override a named cloud.
	transportKeys = []string{"interface", "cacert", "cert", "key"}
	// connectionKeys have variables that count only when no cloud is named.
	connectionKeys = []string{
		"verify", "insecure", "api_timeout", "network_endpoint_override", "compute_endpoint_override",
		"block_storage_endpoint_override", "image_endpoint_override", "identity_endpoint_override", "load_balancer_endpoint_override",
	}

	honouredKeys = slices.Concat(loginKeys, transportKeys, connectionKeys)
)

// otherSpellings lists the older and alternative names of a key.
var otherSpellings = map[string][]string{
	"auth_type":                       {"auth_plugin"},
	"username":                        {"user_name"},
	"token":                           {"auth_token"},
	"project_id":                      {"tenant_id"},
	"project_name":                    {"tenant_name"},
	"default_domain_id":               {"default_domain"},
	"interface":                       {"endpoint_type"},
	"api_timeout":                     {"timeout", "http_timeout"},
	"network_endpoint_override":       {"network_endpoint"},
	"compute_endpoint_override":       {"compute_endpoint"},
	"image_endpoint_override":         {"image_endpoint"},
	"identity_endpoint_override":      {"identity_endpoint"},
	"load_balancer_endpoint_override": {"load_balancer_endpoint"},
	"block_storage_endpoint_override": {
		"volumev3_endpoint_override", "volume_endpoint_override", "block_store_endpoint_override",
		"block_storage_endpoint", "volumev3_endpoint", "volume_endpoint",
	},
}

// canonical returns the one name under which a key is kept.
func canonical(key string) string {
	key = strings.ReplaceAll(key, "-", "_")
	for name, others := range otherSpellings {
		if slices.Contains(others, key) {
			return name
		}
	}
	return key
}

// counterpart returns the other way to say the same thing, such as project_name for project_id, if there is one.
func counterpart(key string) string {
	switch key {
	case "username":
		return "user_id"
	case "user_id":
		return "username"
	}
	if thing, ok := strings.CutSuffix(key, "_id"); ok {
		return thing + "_name"
	}
	if thing, ok := strings.CutSuffix(key, "_name"); ok {
		return thing + "_id"
	}
	return ""
}

var (
	// structuralKeys hold or select other keys.
	structuralKeys = []string{"auth", "regions", "profile", "cloud"}
	// fileKeys are allowed at the top of a file.
	fileKeys = []string{"clouds", "public-clouds", "cache", "client", "metrics", "ansible"}

	// irrelevantKeys mean something to the openstack client and nothing to Plumb.
	irrelevantKeys = []string{
		"identity_api_version", "networks", "external_network", "internal_network", "default_network", "nat_destination", "nat_source",
		"use_external_network", "use_internal_network", "private", "floating_ip_source", "secgroup_source", "requires_floating_ip",
		"image_format", "image_api_use_tasks", "disable_vendor_agent", "use_direct_get", "vendor_hook", "status", "message",
		"description", "name", "force_ipv4", "prefer_ipv6", "cache", "metrics", "log_file", "log_level", "logging", "operation_log",
		"verbose_level", "debug", "timing", "collect_timing", "split_loggers", "beta_command", "additional_headers",
		"rate_limit", "concurrency", "connect_retries", "status_code_retries",
	}
	// irrelevantSuffix matches the per-service keys of other services, and the tuning of Plumb's own.
	irrelevantSuffix = regexp.MustCompile(`_(api_version|default_microversion|connect_retries|status_code_retries|retry_delay|` +
		`rate_limit|concurrency|interface|endpoint_type|region_name|service_type|service_name|endpoint|endpoint_override|disabled_reason)$|^has_`)
	// unhonouredKey matches keys that would change where the openstack client sends what Plumb sends.
	unhonouredKey = regexp.MustCompile(`^(network|compute|image|load_balancer|block_storage|volume(v3)?)_(interface|endpoint_type|region_name|service_type|service_name)$|` +
		`^(system_scope|passcode|endpoint|endpoint_override|auth_methods)$`)
)
