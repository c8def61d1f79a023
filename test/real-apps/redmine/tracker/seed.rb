# One project with a manager, as an administrator would set it up on the first day.
exit if Project.exists?

Redmine::DefaultData::Loader.load('en')
Setting.rest_api_enabled = '1'
User.find_by_login('admin').update!(password: 'the-admins-password', must_change_passwd: false)

project = Project.create!(name: 'Website', identifier: 'website')
manager = User.new(firstname: 'Project', lastname: 'Manager', mail: 'manager@tracker.test')
manager.update!(login: 'manager', password: 'the-managers-password')
Member.create!(project: project, user: manager, roles: [Role.find_by_name('Manager')])
