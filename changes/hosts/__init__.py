"""Git hosts: GitHub, GitLab, and Gitea or Forgejo. `base.Client` is all that the rest of the product knows of them."""
