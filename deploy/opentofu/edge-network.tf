# The edge's own VPC: a way out to the internet, no peering, and no inbound rule.
data "aws_availability_zones" "edge" {
  provider = aws.edge
  state    = "available"
}

resource "aws_vpc" "edge" {
  provider   = aws.edge
  cidr_block = "10.77.0.0/16"
  tags       = { Name = "${local.name}-edge" }
}

resource "aws_subnet" "edge" {
  provider          = aws.edge
  count             = 2
  vpc_id            = aws_vpc.edge.id
  cidr_block        = cidrsubnet(aws_vpc.edge.cidr_block, 8, count.index)
  availability_zone = data.aws_availability_zones.edge.names[count.index]
}

resource "aws_internet_gateway" "edge" {
  provider = aws.edge
  vpc_id   = aws_vpc.edge.id
}

resource "aws_route" "internet" {
  provider               = aws.edge
  route_table_id         = aws_vpc.edge.main_route_table_id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.edge.id
}

# Declaring the default group with no rules empties it.
resource "aws_default_security_group" "edge" {
  provider = aws.edge
  vpc_id   = aws_vpc.edge.id
}

resource "aws_security_group" "host" {
  provider    = aws.edge
  name        = "${local.name}-edge"
  description = "Outbound only"
  vpc_id      = aws_vpc.edge.id
  ingress     = []

  egress {
    protocol    = "tcp"
    from_port   = 1
    to_port     = 65535
    cidr_blocks = ["0.0.0.0/0"]
  }
}

# Customers allow-list these addresses, so they are adopted and never made, changed or released here.
import {
  provider = aws.edge
  for_each = var.hosts
  to       = aws_eip.host[each.key]
  id       = each.value
}

resource "aws_eip" "host" {
  provider = aws.edge
  for_each = var.hosts

  lifecycle {
    prevent_destroy = true
    ignore_changes  = all
  }
}

resource "aws_eip_association" "host" {
  provider      = aws.edge
  for_each      = var.hosts
  allocation_id = aws_eip.host[each.key].id
  instance_id   = aws_instance.host[each.key].id
  depends_on    = [aws_route.internet]
}
