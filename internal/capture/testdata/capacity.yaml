apiVersion: v1
kind: List
items:
- apiVersion: scaleupsim/v1
  kind: Autoscaler
  metadata: {name: default}
  spec:
    args: [--capacity-buffer-controller-enabled, --capacity-buffer-pod-injection-enabled, --capacity-quotas-enabled]
- {apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: general}, spec: {maxSize: 9, template: {capacity: {cpu: 4, memory: 16Gi}}}}
- {apiVersion: v1, kind: PodTemplate, metadata: {name: chunk}, template: {spec: {containers: [{name: main, image: PRIVATE, resources: {requests: {cpu: 4}}}]}}}
- apiVersion: autoscaling.x-k8s.io/v1alpha1
  kind: CapacityBuffer
  metadata: {name: spare, annotations: {note: PRIVATE}}
  spec: {podTemplateRef: {name: chunk}, limits: {cpu: 20}}
  status: {conditions: [{type: ReadyForProvisioning, status: "False", message: PRIVATE}]}
- apiVersion: autoscaling.x-k8s.io/v1beta1
  kind: CapacityQuota
  metadata: {name: all}
  spec: {selector: {}, limits: {resources: {nodes: 3}}}
  status: {conditions: [{type: Reconciled, status: "False", message: PRIVATE}]}
- {apiVersion: autoscaling.x-k8s.io/v1beta1, kind: CapacityQuota, metadata: {name: empty}, spec: {limits: {resources: {}}}}
