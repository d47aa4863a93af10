test('plan', executable('test-plan', 'test-plan.c', dependencies: [plan_dep, flows_dep]))
