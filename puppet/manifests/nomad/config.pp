# @summary Writes the host's files, and brings its networks up.
#
# @api private
class calicogen::nomad::config {
  $wanted = $calicogen::nomad::wanted
  $spec_file = $wanted['files'][0]

  # If running containers prevent a change of the networks, stop before any conflist is rewritten.
  calicogen_nomad_preflight { $calicogen::nomad::host:
    spec   => $spec_file['content'],
    before => File[$spec_file['path']],
  }

  # Other modules declare some of these folders, so they cannot be file resources here.
  $wanted['folders'].each |$folder| {
    exec { "calicogen-nomad-folder-${folder}":
      command => ['/bin/mkdir', '-p', $folder],
      umask   => '022',
      creates => $folder,
      before  => File[$spec_file['path']],
    }
  }

  $wanted['files'].each |$file| {
    $content = if $file['secret'] { Sensitive($file['content']) } else { $file['content'] }
    $mode = if $file['secret'] { '0600' } else { '0644' }
    # The spec comes first, or the timer could take a new conflist for a stale one.
    $earlier = if $file['path'] != $spec_file['path'] { File[$spec_file['path']] }
    file { $file['path']:
      ensure  => file,
      content => $content,
      owner   => 'root',
      group   => 'root',
      mode    => $mode,
      tag     => "calicogen_for_${file['reader']}",
      require => $earlier,
      before  => Calicogen_nomad_networks[$calicogen::nomad::host],
    }
  }

  calicogen_nomad_networks { $calicogen::nomad::host:
    spec => $spec_file['content'],
  }

  # Puppet forgets a refresh when a resource fails on the way. So each change leaves a note until it is acted on.
  $reload_notes = Hash($wanted['files'].map |$file| { [$file['reader'], "/run/calicogen-reload-${file['reader']}"] }) - 'calicogen'
  if $calicogen::nomad::manage_services {
    $reload_notes.each |$reader, $note| {
      $changes = $wanted['files'].filter |$file| { $file['reader'] == $reader }.map |$file| { File[$file['path']] }
      $plugins = if $reader == 'nomad' { [Calicogen_cni_plugins['/opt/cni/bin']] } else { [] }
      exec { "calicogen-nomad-note-${reader}":
        command     => ['/bin/touch', $note],
        refreshonly => true,
        subscribe   => $changes + $plugins,
      }
    }
  }
}
