package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/scenario"
)

const pageSize = "500"

type reading struct {
	*client
	// take reads a source into the store.
	take              func(manifest.Source) error
	forbidden, absent []string
	listed            int
}

// Read lays a cluster's objects over the store. Each list goes to take, which must read it into that store.
// What is forbidden or absent is a warning there, and for pods and nodes makes it incomplete; any other
// failure is an error, so that no result rests on half a list.
func Read(ctx context.Context, target Target, store *objects.Store, take func(manifest.Source) error) error {
	c, err := target.connect()
	if err != nil {
		return err
	}
	r := &reading{client: c, take: take}
	given := len(store.Entries)
	served, err := r.servedVersions(ctx)
	if err != nil {
		return fmt.Errorf("context %s: %w", c.name, err)
	}
	for _, group := range Groups {
		if err := r.readGroup(ctx, group, served); err != nil {
			return err
		}
	}
	for _, name := range []string{flags.StatusName(store), scenario.PrioritiesName} { // By name, so that no other leaves the cluster.
		if err := r.list(ctx, "/api/v1/configmaps", name); err != nil {
			return err
		}
	}
	if r.listed == 0 {
		return fmt.Errorf("context %s may not list anything that a simulation reads; docs/cluster.md has the ClusterRole", c.name)
	}
	for _, entry := range store.Entries[given:] {
		entry.At.Line = 0 // It would only count pages.
	}
	r.warn(store)
	store.Newest = time.Now().Truncate(time.Second) // In a quiet cluster the newest object may be hours old.
	return nil
}

// servedVersions is nil if the server will not tell.
func (r *reading) servedVersions(ctx context.Context) (map[string]bool, error) {
	body, err := r.get(ctx, "/apis", runtime.ContentTypeJSON, nil)
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var list metav1.APIGroupList
	if json.Unmarshal(body, &list) != nil {
		return nil, errNotKubernetes
	}
	served := map[string]bool{"v1": true}
	for _, group := range list.Groups {
		for _, version := range group.Versions {
			served[version.GroupVersion] = true
		}
	}
	return served, nil
}

var errNotKubernetes = errors.New("the answer is not that of a Kubernetes API server")

func (r *reading) readGroup(ctx context.Context, group Group, served map[string]bool) error {
	versions := slices.DeleteFunc(slices.Clone(group.Versions), func(version string) bool { return served != nil && !served[path.Join(group.Name, version)] })
	if len(versions) == 0 {
		if !group.AddOn {
			r.absent = append(r.absent, group.Name+"/"+group.Versions[0])
		}
		return nil
	}
	root := "/apis/" + group.Name
	if group.Name == "" {
		root = "/api"
	}
	absentBefore := len(r.absent)
	for _, resource := range group.Resources {
		absent := len(r.absent)
		for _, version := range versions { // A newer kind may be served in an older version than the rest of its group.
			r.absent = r.absent[:absent]
			if err := r.list(ctx, path.Join(root, version, resource), ""); err != nil {
				return err
			}
			if len(r.absent) == absent {
				break
			}
		}
	}
	if group.AddOn { // Its releases differ in their kinds.
		r.absent = r.absent[:absentBefore]
	}
	return nil
}

// list reads a resource in all namespaces: every object, or only those of one name.
func (r *reading) list(ctx context.Context, url, onlyName string) error {
	// The store keeps nothing of a list that breaks off, so one that the server has dropped can start again.
	expired := func(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }
	err := withRetries(expired, func() error { return r.listOnce(ctx, url, onlyName) })
	if expired(err) {
		return fmt.Errorf("%w; the server dropped the list before its last page %d times", err, backoff.Steps)
	}
	return err
}

func (r *reading) listOnce(ctx context.Context, url, onlyName string) error {
	what := path.Base(url)
	query := map[string]string{"limit": pageSize}
	if onlyName != "" {
		what += "/" + onlyName
		query["fieldSelector"] = fields.OneTermEqualSelector("metadata.name", onlyName).String()
	}
	p := &pages{fetch: func(token string) ([]byte, error) {
		query["continue"] = token
		return r.get(ctx, url, protobufOrJSON, query)
	}}
	switch err := p.turn(); {
	case apierrors.IsForbidden(err):
		r.forbidden = append(r.forbidden, what)
	case apierrors.IsNotFound(err):
		r.absent = append(r.absent, what)
	case err != nil:
		return fmt.Errorf("context %s: %s: %w", r.name, what, err)
	default:
		r.listed++
		if err := r.take(manifest.FromReader("context "+r.name, p)); p.err == nil {
			return err
		}
		return fmt.Errorf("context %s: %s: %w", r.name, what, p.err)
	}
	return nil
}

// onlyForScaleDown is the resource on which nothing else rests.
const onlyForScaleDown = "replicationcontrollers"

// forScaleDown are the budgets, and the controllers that the autoscaler looks up before it moves a pod.
var forScaleDown = []string{"poddisruptionbudgets", "replicasets", "statefulsets", "daemonsets", "jobs", onlyForScaleDown}

func isNotForScaleDown(resource string) bool { return !slices.Contains(forScaleDown, resource) }

func (r *reading) warn(store *objects.Store) {
	note := func(kind *diag.Kind, format string, args ...any) {
		store.Diagnostics.Add(kind.New(diag.File(r.name), "context %s %s", r.name, fmt.Sprintf(format, args...)))
	}
	for _, lost := range [][2]string{{"nodes", "the cluster looks empty"}, {"pods", "nodes look empty and pending pods are missing"}} {
		if slices.Contains(r.forbidden, lost[0]) {
			note(diag.InputCutShort, "may not list %s, so %s", lost[0], lost[1])
		} else if slices.Contains(r.absent, lost[0]) {
			note(diag.InputCutShort, "does not serve %s, so %s", lost[0], lost[1])
		}
		isLost := func(what string) bool { return what == lost[0] }
		r.forbidden = slices.DeleteFunc(r.forbidden, isLost)
		r.absent = slices.DeleteFunc(r.absent, isLost)
	}
	if count := r.throttled.Load(); count > 0 {
		note(diag.NoEffect, "throttled %d of the requests (status 429), which were sent again", count)
	}
	if lacking := slices.DeleteFunc(slices.Clone(r.forbidden), isNotForScaleDown); len(lacking) > 0 {
		note(diag.ScaleDownUnknown, "may not list %s; grant the ClusterRole of docs/cluster.md", strings.Join(lacking, ", "))
	}
	r.forbidden = slices.DeleteFunc(r.forbidden, func(what string) bool { return what == onlyForScaleDown })
	if len(r.forbidden) > 0 {
		note(diag.ObjectsNotDumped, "may not list %s, so the result does without them", strings.Join(r.forbidden, ", "))
	}
	if len(r.absent) > 0 {
		note(diag.NoEffect, "does not serve %s, so the result does without", strings.Join(r.absent, ", "))
	}
}

// pages reads a list as JSON values in a row, and holds one page at a time.
type pages struct {
	fetch func(token string) ([]byte, error)
	page  bytes.Reader
	token string
	// err is why a page after the first did not come.
	err error
}

func (p *pages) turn() error {
	body, err := p.fetch(p.token)
	if err != nil {
		return err
	}
	text, token, err := readPage(body)
	if err != nil || p.token != "" && token == p.token {
		return errNotKubernetes
	}
	p.token = token
	p.page.Reset(text)
	return nil
}

// readPage returns the page as JSON, and the token for the next.
func readPage(body []byte) (text []byte, token string, err error) {
	if isProtobuf, _, _ := protobufs.RecognizesData(body); isProtobuf {
		return fromProtobuf(body)
	}
	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
	}
	err = json.Unmarshal(body, &list, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return body, list.Metadata.Continue, err
}

func (p *pages) Read(buffer []byte) (int, error) {
	if p.err == nil && p.page.Len() == 0 {
		if p.token == "" {
			return 0, io.EOF
		}
		p.err = p.turn()
	}
	if p.err != nil {
		return 0, p.err
	}
	return p.page.Read(buffer)
}
