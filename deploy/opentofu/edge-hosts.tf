# A fixed set of hosts, each with a leaf and its share of the nodes.
data "aws_caller_identity" "edge" {
  provider = aws.edge
}

locals {
  host_names = sort(keys(var.hosts))
  # Holds leaf.conf and node.env, from `spoor edge add`. They are put there by hand, so no secret enters the state.
  parameters = "/spoor/${var.environment}/edge"
}

resource "aws_iam_role" "host" {
  provider = aws.edge
  name     = "${local.name}-edge"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy" "host" {
  provider = aws.edge
  role     = aws_iam_role.host.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "ssm:GetParameter"
      Resource = "arn:aws:ssm:${var.edge_aws_region}:${data.aws_caller_identity.edge.account_id}:parameter${local.parameters}/*"
    }]
  })
}

resource "aws_iam_instance_profile" "host" {
  provider = aws.edge
  name     = "${local.name}-edge"
  role     = aws_iam_role.host.name
}

resource "aws_instance" "host" {
  provider               = aws.edge
  for_each               = var.hosts
  ami                    = var.ami
  instance_type          = var.instance_type
  subnet_id              = aws_subnet.edge[index(local.host_names, each.key) % length(aws_subnet.edge)].id
  vpc_security_group_ids = [aws_security_group.host.id]
  iam_instance_profile   = aws_iam_instance_profile.host.name
  tags                   = { Name = "${local.name}-edge-${each.key}" }

  user_data_replace_on_change = true
  user_data = templatefile("${path.module}/host.sh.tftpl", {
    aws_region = var.edge_aws_region
    parameters = local.parameters
    image      = var.image
    nodes = [
      for number in range(var.nodes) : "${each.key}-${number}"
      if number % length(local.host_names) == index(local.host_names, each.key)
    ]
  })

  # One hop: the host can ask for its credentials, and a container cannot.
  metadata_options {
    http_tokens                 = "required"
    http_put_response_hop_limit = 1
  }

  root_block_device {
    encrypted   = true
    volume_size = 40
  }

  # Adding a host must not move the others to another zone.
  lifecycle {
    ignore_changes = [subnet_id]
  }
}
