rules: [deploy/alerts.yml]
alertmanager: deploy/alertmanager.yml
page: { receiver: { service: oncall, workflow: assistants } }
ticket: { receiver: chat }
