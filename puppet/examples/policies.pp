# Only the shop's web pods reach its API. If the policy stops saying so, the catalog fails.
$shop = {
  'network_policies' => {
    'shop/api' => {
      'selector' => { 'app' => 'api' },
      'ingress'  => [{ 'action' => 'Allow', 'source' => { 'selector' => { 'app' => 'web' } }, 'ports' => [3000] }],
    },
  },
  'workloads'        => {
    'shop/web' => { 'labels' => { 'app' => 'web' } },
    'shop/api' => { 'labels' => { 'app' => 'api' } },
  },
  'expect'           => [
    { 'from' => 'shop/web', 'to' => 'shop/api', 'port' => 'tcp/3000', 'verdict' => 'allow' },
    { 'from' => '203.0.113.9', 'to' => 'shop/api', 'port' => 'tcp/3000', 'verdict' => 'deny' },
  ],
}
calicogen::validate($shop)

calicogen_inventory { 'shop':
  inventory  => $shop,
  kubeconfig => '/etc/kubernetes/admin.conf',
  prune      => true,
}
