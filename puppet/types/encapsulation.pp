# @summary How a pool's traffic travels between nodes.
type Calicogen::Encapsulation = Enum['IPIP', 'IPIPCrossSubnet', 'VXLAN', 'VXLANCrossSubnet', 'None']
