//go:build !kubernetes1.36

package apiserver

import "k8s.io/apiserver/pkg/registry/rest"

// These add the declarative rules to a strategy's own.
var (
	validateCreate = rest.ValidateCreate
	validateUpdate = rest.ValidateUpdate
)
