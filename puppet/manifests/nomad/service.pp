# @summary Enables the units, and tells systemd, Nomad and keepalived of changed files.
#
# @api private
class calicogen::nomad::service {
  $search_path = ['/usr/bin', '/bin']

  $readers = {
    'systemd'    => Exec['calicogen-nomad-daemon-reload'],
    'nomad'      => Exec['calicogen-nomad-reload'],
    'keepalived' => Service['keepalived'],
  }
  $calicogen::nomad::config::reload_notes.each |$reader, $note| {
    exec { "calicogen-nomad-noted-${reader}":
      command => ['rm', $note],
      onlyif  => [['test', '-e', $note]],
      path    => $search_path,
      notify  => $readers[$reader],
    }
  }

  File <| tag == 'calicogen_for_systemd' |>
  ~> exec { 'calicogen-nomad-daemon-reload':
    command     => ['systemctl', 'daemon-reload'],
    path        => $search_path,
    refreshonly => true,
  }
  -> service { 'calicogen-nomad.service':
    enable => true,
  }
  -> service { 'calicogen-nomad.timer':
    ensure => running,
    enable => true,
  }

  if $calicogen::nomad::wanted['role'] == 'agent' {
    File <| tag == 'calicogen_for_nomad' |>
    ~> exec { 'calicogen-nomad-reload':
      command     => ['systemctl', 'reload', $calicogen::nomad::nomad_service],
      onlyif      => [['systemctl', 'is-active', '--quiet', $calicogen::nomad::nomad_service]],
      path        => $search_path,
      refreshonly => true,
      subscribe   => [Calicogen_cni_plugins['/opt/cni/bin'], Calicogen_nomad_networks[$calicogen::nomad::host]],
    }
  } else {
    # A restart would move the virtual IP.
    File <| tag == 'calicogen_for_keepalived' |>
    ~> service { 'keepalived':
      ensure  => running,
      enable  => true,
      restart => 'systemctl reload keepalived',
    }
  }
}
