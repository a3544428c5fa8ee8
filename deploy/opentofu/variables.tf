variable "environment" {
  description = "Such as staging or production"
  type        = string
}

variable "core_aws_region" {
  description = "Where the buckets are"
  type        = string
}

variable "edge_aws_region" {
  description = "Where the browsers run"
  type        = string
}

variable "bucket_prefix" {
  description = "Put before each bucket's name, which must be unique in all of AWS"
  type        = string
}

variable "hosts" {
  description = "Each edge host's name, and the allocation id of the existing Elastic IP that it keeps for good"
  type        = map(string)
}

variable "nodes" {
  description = "How many nodes to spread over the hosts. Each is a crawler and a verifier with one browser"
  type        = number
}

variable "ami" {
  description = "An Amazon Linux 2023 image in the edge's region. Changing it replaces the hosts, not their addresses"
  type        = string
}

variable "instance_type" {
  type    = string
  default = "c7i.2xlarge"
}

variable "image" {
  description = "Spoor's container image, with its tag, in a registry that the hosts can pull from"
  type        = string
}
