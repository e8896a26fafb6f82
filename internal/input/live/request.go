package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/net/http2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
)

var backoff = wait.Backoff{Steps: 4, Duration: 100 * time.Millisecond, Factor: 3}

// withRetries returns the last attempt's own error, since OnError returns none after a timeout.
func withRetries(retriable func(error) bool, attempt func() error) (err error) {
	_ = retry.OnError(backoff, retriable, func() error {
		err = attempt()
		return err
	})
	return err
}

// get gives all its attempts together the time of one request.
func (c *client) get(ctx context.Context, path, accept string, query map[string]string) (body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	sent := c.sent.Load()
	throttled := c.throttled.Load()
	var host string
	err = withRetries(isPassing, func() (err error) {
		request := c.rest.Get().AbsPath(path).SetHeader("Accept", accept)
		for name, value := range query {
			if value != "" {
				request.Param(name, value)
			}
		}
		host = request.URL().Host
		body, err = do(ctx, request)
		return err
	})
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	switch {
	case err == nil:
		return body, nil
	case apierrors.IsUnauthorized(err):
		return nil, fmt.Errorf("%w; log in again, and check with kubectl get nodes", err)
	case apierrors.IsTooManyRequests(err) || timedOut && c.throttled.Load() > throttled:
		return nil, fmt.Errorf("%s throttled the request (status 429) and went on doing so; try later, or allow longer with --request-timeout", host)
	case timedOut && c.plugin != "" && c.sent.Load() == sent:
		return nil, fmt.Errorf("the credential plugin %s did not finish within %v; log in first, or allow longer with --request-timeout", c.plugin, c.timeout)
	case timedOut:
		return nil, fmt.Errorf("%s did not answer within %v; --request-timeout allows longer", host, c.timeout)
	}
	return nil, err
}

// do does not wait for a credential plugin, which client-go runs without the context.
func do(ctx context.Context, request *rest.Request) ([]byte, error) {
	done := make(chan rest.Result, 1)
	go func() { done <- request.Do(ctx) }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-done:
		body, _ := result.Raw() // Error has the server's own message.
		return body, result.Error()
	}
}

// isPassing is for the failures that client-go does not retry: a status without Retry-After, and a body that breaks off.
func isPassing(err error) bool {
	if status, is := errors.AsType[*apierrors.StatusError](err); is {
		return status.Status().Code >= http.StatusInternalServerError || apierrors.IsTooManyRequests(err)
	}
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(http2.StreamError)) ||
		utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err)
}
