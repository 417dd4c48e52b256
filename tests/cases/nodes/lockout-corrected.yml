name: fw
host_endpoints:
  w1: {labels: {role: node}, node: w1, interface_name: "*", expected_ips: [192.0.2.21]}
global_network_policies:
  nodes:
    selector: {role: node}
    ingress:
      - {action: Allow, source: {nets: [198.51.100.0/28]}, ports: [22, 9100]}
      - {action: Allow, source: {nets: [192.0.2.0/24]}, ports: [179, 10250]}
    egress:
      - {action: Allow, ports: [53/UDP]}
      - {action: Allow, destination: {nets: [192.0.2.0/24]}, ports: [179, 6443]}
felix_configurations:
  default: {failsafe_inbound_host_ports: [], failsafe_outbound_host_ports: []}
