# One environment's edge region and buckets. Keep a state and a .tfvars file for each environment.
terraform {
  required_version = ">= 1.7"
  required_providers {
    aws = {
      source  = "registry.terraform.io/hashicorp/aws"
      version = ">= 5.0"
    }
  }
}

provider "aws" {
  region = var.core_aws_region
}

provider "aws" {
  alias  = "edge"
  region = var.edge_aws_region
}

locals {
  name = "spoor-${var.environment}"
}

output "edge_addresses" {
  description = "The addresses that customers allow-list, and that the hub's leaf port must admit"
  value       = { for host, address in aws_eip.host : host => address.public_ip }
}

output "bucket_prefix" {
  description = "The value of SPOOR_S3_BUCKET_PREFIX"
  value       = var.bucket_prefix
}

output "core_policy_arn" {
  description = "Attach it to the role that the core services run under"
  value       = aws_iam_policy.core.arn
}
