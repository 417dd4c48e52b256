# frozen_string_literal: true

# Whether Nomad is installed. calicogen::nomad refuses to make such a node an ingress host.
Facter.add(:calicogen_has_nomad) do
  confine kernel: 'Linux'
  setcode { !Facter::Core::Execution.which('nomad').nil? }
end
