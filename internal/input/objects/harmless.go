package objects

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// harmlessGroups are the API groups whose kinds make, alter and refuse no pods. Each stands for its subgroups too.
var harmlessGroups = []string{
	// Networking.
	"networking.k8s.io", "networking.x-k8s.io", "discovery.k8s.io", "multicluster.x-k8s.io", "externaldns.k8s.io",
	"networking.istio.io", "security.istio.io", "telemetry.istio.io", "extensions.istio.io", "linkerd.io",
	"cilium.io", "projectcalico.org", "metallb.io", "traefik.io", "traefik.containo.us", "projectcontour.io",
	"configuration.konghq.com", "getambassador.io", "k8s.nginx.org", "route.openshift.io",
	"elbv2.k8s.aws", "networking.gke.io", "k8s.cni.cncf.io",
	// Rules for monitoring.
	"azmonitoring.coreos.com", "sloth.slok.dev",
	// Access.
	"rbac.authorization.k8s.io", "flowcontrol.apiserver.k8s.io",
	// Certificates and secrets.
	"certificates.k8s.io", "cert-manager.io", "external-secrets.io", "secrets-store.csi.x-k8s.io", "secrets.hashicorp.com",
	// Definitions, records and reports.
	"apiextensions.k8s.io", "apiregistration.k8s.io", "coordination.k8s.io", "events.k8s.io", "metrics.k8s.io",
	"snapshot.storage.k8s.io", "wgpolicyk8s.io", "aquasecurity.github.io",
	// Flux's alerts, and its updates of images, which arrive as commits.
	"notification.toolkit.fluxcd.io", "image.toolkit.fluxcd.io",
}

// harmlessKinds are by API group, for the groups that have other kinds too.
var harmlessKinds = map[string][]string{
	"":                          {"Secret", "Endpoints", "Event", "ComponentStatus"},
	"apps":                      {"ControllerRevision"},
	"extensions":                {"Ingress", "NetworkPolicy"},
	"storage.k8s.io":            {"VolumeAttributesClass"},
	"bitnami.com":               {"SealedSecret"},
	"cloud.google.com":          {"BackendConfig"},
	"onepassword.com":           {"OnePasswordItem"},
	"gateway.envoyproxy.io":     {"BackendTrafficPolicy", "ClientTrafficPolicy", "SecurityPolicy", "HTTPRouteFilter", "Backend"},
	"argoproj.io":               {"AppProject"},
	"keda.sh":                   {"TriggerAuthentication", "ClusterTriggerAuthentication"},
	"source.toolkit.fluxcd.io":  {"HelmRepository"},
	"monitoring.coreos.com":     {"ServiceMonitor", "PodMonitor", "Probe", "ScrapeConfig", "PrometheusRule", "AlertmanagerConfig"},
	"monitoring.googleapis.com": {"PodMonitoring", "ClusterPodMonitoring", "Rules", "ClusterRules", "GlobalRules"},
	"grafana.integreatly.org":   {"GrafanaDashboard", "GrafanaDatasource", "GrafanaFolder", "GrafanaAlertRuleGroup"},
	"operator.victoriametrics.com": {
		"VMServiceScrape", "VMPodScrape", "VMNodeScrape", "VMStaticScrape", "VMScrapeConfig", "VMProbe", "VMRule",
	},
}

func isHarmless(kind schema.GroupKind) bool {
	within := func(group string) bool { return strings.HasSuffix("."+kind.Group, "."+group) }
	return slices.Contains(harmlessKinds[kind.Group], kind.Kind) || slices.ContainsFunc(harmlessGroups, within)
}
