// Package live reads a running cluster into a store. It sends nothing but GET requests.
package live

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/client-go/kubernetes/scheme"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // For kubeconfigs that kubectl accepts.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// Target says which cluster to read. The zero value is none.
type Target struct {
	Kubeconfig, Context string
	// Current asks for the current context, which a Kubeconfig alone does too.
	Current bool
	// Timeout bounds each request.
	Timeout time.Duration
}

// Given reports whether a cluster was asked for.
func (t Target) Given() bool { return t.Current || t.Kubeconfig != "" || t.Context != "" }

type client struct {
	rest    *rest.RESTClient
	timeout time.Duration
	// name stands for the cluster in messages.
	name string
	// plugin is the kubeconfig's credential command, if it has one.
	plugin string
	// sent counts the requests that got as far as the network, and throttled those that were told to wait.
	sent, throttled atomic.Int64
}

// Kubeconfigs are the files that say how to reach the cluster.
func (t Target) Kubeconfigs() []string { return t.loadingRules().GetLoadingPrecedence() }

func (t Target) loadingRules() *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = t.Kubeconfig
	rules.MigrationRules = nil
	return rules
}

// connect goes by the kubeconfig alone. client-go's usual loader would fall back on a server that nobody named.
func (t Target) connect() (*client, error) {
	if t.Timeout <= 0 {
		return nil, errors.New("--request-timeout must be above zero")
	}
	if t.Current && t.Context != "" {
		return nil, errors.New("give --current-context or --context NAME, and not both")
	}
	kubeconfig, err := t.loadingRules().Load()
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", manifest.WithoutAlias(err))
	}
	if t.Context != "" {
		kubeconfig.CurrentContext = t.Context
	}
	name := kubeconfig.CurrentContext
	if name == "" {
		return nil, errors.New("the kubeconfig has no current context; choose one with --context")
	} else if kubeconfig.Contexts[name] == nil {
		return nil, fmt.Errorf("the kubeconfig has no context %q; kubectl config get-contexts lists them", name)
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("context %s: %w", name, err)
	}
	// One request at a time needs no rate limit.
	config.QPS = -1
	config.UserAgent = "scaleupsim"
	config.WarningHandler = rest.NoWarnings{}
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	c := &client{timeout: t.Timeout, name: name}
	if config.ExecProvider != nil {
		c.plugin = config.ExecProvider.Command
	}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counter{next, c} })
	c.rest, err = rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("context %s: %w", name, err)
	}
	return c, nil
}

// counter sees each attempt, those that client-go repeats by itself included.
type counter struct {
	next http.RoundTripper
	*client
}

func (c counter) RoundTrip(request *http.Request) (*http.Response, error) {
	c.sent.Add(1)
	response, err := c.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
		c.throttled.Add(1)
	}
	return response, err
}
