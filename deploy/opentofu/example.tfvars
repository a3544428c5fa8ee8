environment     = "staging"
core_aws_region = "eu-south-1"
edge_aws_region = "eu-west-1"
bucket_prefix   = "example-spoor-staging-"
ami             = "ami-00000000000000000"
image           = "registry.example.com/spoor:0.1.0"
nodes           = 4

hosts = {
  a = "eipalloc-00000000000000001"
  b = "eipalloc-00000000000000002"
}
