# frozen_string_literal: true

require_relative '../spec_helper'

{
  'Calicogen::Version' => [['3.30', '3.31.2', 'v3.31.2'], [3.3, '3', 'latest', "3.31\n"]],
  'Calicogen::ExactVersion' => [['3.31.2', 'v3.31.2'], ['3.31']],
  'Calicogen::Path' => [['/etc/my cluster/admin.conf'], ['admin.conf', '', "/a\nb"]],
  'Calicogen::Sha256' => [['0f' * 32], ['0f' * 20, 'zz' * 32]],
  'Calicogen::Inventory' => [[{}, 'api_server: {}', [{}, 'api_server: {}']], [1, [[{}]]]],
  'Calicogen::Encapsulation' => [%w[VXLAN None], %w[vxlan Never]]
}.each do |name, (good, bad)|
  describe name do
    good.each { |value| it { is_expected.to allow_value(value) } }
    bad.each { |value| it { is_expected.not_to allow_value(value) } }
  end
end
