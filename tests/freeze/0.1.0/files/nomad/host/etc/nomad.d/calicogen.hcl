# Written by calicogen. Changes made here will be overwritten.
client {
  cni_path       = "/opt/cni/bin"
  cni_config_dir = "/opt/cni/config"

  host_network "db" {
    cidr      = "192.168.4.0/24"
    interface = "br15782095"
  }

  host_network "web" {
    cidr      = "192.168.3.0/24"
    interface = "br5199537"
  }
}
