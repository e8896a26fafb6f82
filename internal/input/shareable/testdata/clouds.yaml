# A file of each format that package cloudfiles reads, with the fields that hold secrets in real ones.
asg:
  AutoScalingGroups:
  - AutoScalingGroupName: web
    AutoScalingGroupARN: a
    ServiceLinkedRoleARN: a
    MinSize: 0
    MaxSize: 9
    DesiredCapacity: 0
    AvailabilityZones: [us-east-1a]
    TargetGroupARNs: [a]
    MixedInstancesPolicy: {LaunchTemplate: {Overrides: [{InstanceType: m6i.2xlarge}]}}
    Tags: [{Key: k8s.io/cluster-autoscaler/enabled, Value: "true", ResourceId: a}, {Key: owner, Value: planted}]
launchTemplate:
  LaunchTemplateVersions:
  - LaunchTemplateName: web
    VersionNumber: 1
    CreatedBy: a
    LaunchTemplateData: {InstanceType: m6i.2xlarge, UserData: a, KeyName: a, ImageId: a, IamInstanceProfile: {Arn: a}}
eks:
  nodegroup:
    nodegroupName: web
    nodegroupArn: a
    nodeRole: a
    instanceTypes: [m6i.2xlarge]
    scalingConfig: {minSize: 0, maxSize: 9, desiredSize: 0}
    remoteAccess: {ec2SshKey: a}
    health: {issues: [{code: a, message: a}]}
    tags: {owner: a}
eksctl:
  apiVersion: eksctl.io/v1alpha5
  kind: ClusterConfig
  metadata: {name: prod, region: us-east-1, tags: {owner: a}}
  secretsEncryption: {keyARN: a}
  managedNodeGroups:
  - {name: web, instanceType: m6i.2xlarge, minSize: 0, maxSize: 9, preBootstrapCommands: [a], ssh: {publicKey: a}, tags: {owner: a}}
kops:
  apiVersion: kops.k8s.io/v1alpha2
  kind: InstanceGroup
  metadata: {name: web, annotations: {note: a}}
  spec: {role: Node, machineType: m6i.2xlarge, minSize: 0, maxSize: 9, additionalUserData: [{content: a}], cloudLabels: {owner: a}}
gke:
  name: prod
  endpoint: a
  masterAuth: {clientKey: a, password: a}
  nodePools:
  - name: web
    statusMessage: a
    locations: [europe-west4-a]
    autoscaling: {enabled: true, maxNodeCount: 9}
    config: {machineType: n2-standard-8, serviceAccount: a, metadata: {startup-script: a}, resourceLabels: {owner: a}}
aks:
  name: prod
  fqdn: a
  servicePrincipalProfile: {clientId: a, secret: a}
  windowsProfile: {adminPassword: a}
  agentPoolProfiles:
  - {name: web, vmSize: Standard_D8s_v5, count: 0, enableAutoScaling: true, minCount: 0, maxCount: 9, vnetSubnetId: a, tags: {owner: a}}
terraform:
  format_version: "1.0"
  values:
    outputs: {password: {value: a}}
    root_module:
      resources:
      - {mode: managed, type: aws_db_instance, name: planted, values: {password: a}}
      - mode: managed
        type: aws_eks_node_group
        name: web
        values:
          node_group_name: web
          node_role_arn: a
          instance_types: [m6i.2xlarge]
          scaling_config: [{min_size: 0, max_size: 9, desired_size: 0}]
          tags: {owner: a}
