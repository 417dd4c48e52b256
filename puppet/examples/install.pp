# Calico with the operator, from a private registry, with flow logs.
class { 'calicogen::install':
  version               => '3.31.7',
  operator              => true,
  cidr                  => '10.244.0.0/16',
  installation_registry => 'registry.example.com/',
  inventory             => {
    'cluster'  => { 'service_cidrs' => ['10.96.0.0/12'] },
    'goldmane' => true,
    'whisker'  => true,
  },
}
