# ruff: noqa: RUF001 - Chinese has its own punctuation
"""The bot's Chinese. The English is the key."""

IN, ON = "在", "分支"
COMMANDS = {
    "help": "帮助",
    "list": "列表",
    "repos": "仓库",
    "stop": "停止",
    "switch": "切换",
    "archive": "归档",
    "new": "新建",
}

WORDS = {
    "Queued": "排队中",
    "Working": "进行中",
    "Finished": "已完成",
    "Failed": "失败",
    "Stopped": "已停止",
    "Waiting for an approval": "等待审批",
    "Waiting for an admin's approval": "等待管理员审批",
    "Waiting for an answer": "等待回答",
    "Steps: {count}": "步数：{count}",
    "Files changed: {count}": "改动文件：{count}",
    "Replies taken: {count}": "已收到回复：{count}",
    "Committed.": "已提交。",
    "Reverted.": "已撤销。",
    "Open the session": "打开会话",
    "Review the change": "审查变更",
    "Stop": "停止",
    "Why it failed": "失败原因",
    "The agent says": "智能体的答复",
    "Approval needed": "需要审批",
    "{member}'s agent wants to call {tool}.": "{member} 的智能体请求调用 {tool}。",
    "The call is too long to show here, or holds a secret. Read and approve it in the workbench.": (
        "这次调用过长或含有密钥，无法在此完整显示。请到工作台查看并批准。"
    ),
    "Approve": "批准",
    "Deny": "拒绝",
    "Approved by {member}": "{member} 已批准",
    "Denied by {member}": "{member} 已拒绝",
    "Nobody answered in time": "无人在时限内答复",
    "This no longer waits": "已无需答复",
    "The agent asks": "智能体提问",
    "To answer in your own words, reply to this message.": "如需自行作答，请回复这条消息。",
    "That did not work": "未能执行",
    "See your direct messages.": "详情已私信给你。",
    "What I can do": "我能做什么",
    "Mention me, or write to me directly, with what you want done. Reply in the thread to steer.": (
        "在群里 @ 我或直接私信我，说明要做什么。在话题中回复即可引导。"
    ),
    "in REPO: TASK — work in that repository. Also: in REPO on BRANCH: TASK": (
        "在 仓库名：任务 — 在该仓库中工作。也可以：在 仓库名 分支 分支名：任务"
    ),
    "new: TASK — start another session. Also: new in REPO: TASK": "新建：任务 — 另开会话。也可以：新建 在 仓库名：任务",
    "list — your sessions": "列表 — 你的会话",
    "switch ID — go on with that session here": "切换 ID — 在这里继续该会话",
    "archive — put this session away. Also: archive ID": "归档 — 归档当前会话。也可以：归档 ID",
    "stop — stop this session's run": "停止 — 停止当前会话的运行",
    "repos — the repositories open to you": "仓库 — 你可以使用的仓库",
    "link CODE — link this account, with a code from your Account page": "link 关联码 — 用账号页面的关联码关联此账号",
    "Your next message to me starts a new session.": "你发给我的下一条消息将开启新会话。",
    "Your repositories": "你的仓库",
    "{name} (the default)": "{name}（默认）",
    "Your sessions": "你的会话",
    "{count} more are in the workbench.": "另有 {count} 个，请到工作台查看。",
    "There are none.": "暂无。",
    "What you say here now goes to session {id}.": "你在这里的发言现在会发给会话 {id}。",
    "Session {id} is archived.": "会话 {id} 已归档。",
    "I read only text. Attach files and pictures in the workbench.": "我只读取文字。文件和图片请在工作台中附加。",
    "Only its own member steers a session, so I kept this as a review comment.": (
        "只有会话的主人才能引导它，这条消息已保存为审阅评论。"
    ),
    "The agent reads it at its next step.": "智能体会在下一步读到它。",
    "The agent is not told, since you may not decide on this change.": "你无权决定这项变更，因此智能体不会读到它。",
    "You are linked to {member}.": "已关联到 {member}。",
    "Link your account first": "请先关联账号",
    "Make a code on your Account page in the workbench, and send it to me directly: link CODE": (
        "在工作台的账号页面生成关联码，然后私信发给我：link 关联码"
    ),
    "Open the Account page": "打开账号页面",
}

# By code. Any other problem is given in English.
PROBLEMS = {
    "account_linked": "此账号已关联到另一位成员。该成员或管理员可以解除关联。",
    "approval_closed": "这项审批已不再等待：已有人答复，或已超时。",
    "branch_not_found": "没有这个分支。请检查分支名。",
    "budget_exceeded": "预算已用完。管理员调高预算后，可在工作台继续。",
    "call_not_shown": "这次调用无法在聊天中完整显示。请到工作台批准。",
    "empty_prompt": "消息里没有任务。请说明要做什么。",
    "grant_missing": "你在该仓库上的权限不足。请向它的管理员申请。",
    "link_code_unknown": "关联码有误、已使用或已过期。请在账号页面重新生成。",
    "no_model": "此租户还没有模型。管理员可以在设置中添加。",
    "no_session_here": "这里没有会话。请在会话的话题中发送，或先切换到它。",
    "not_an_approver": "只有所有者或管理员才能答复这项审批。",
    "not_your_session": "这是另一位成员的会话。请开启你自己的会话。",
    "prompt_too_long": "消息过长。请缩短后再发。",
    "question_closed": "这个问题已不再等待。请把回答作为消息发送。",
    "repository_needed": "请指明仓库，例如“在 仓库名：任务”。发送“仓库”可以查看列表。",
    "repository_unknown": "你可以使用的仓库中没有这个名称。发送“仓库”可以查看列表。",
    "role_forbids": "你的角色不能执行此操作。请联系管理员。",
    "run_ended": "这次运行已经结束。",
    "session_followed": "该会话向它的发起处汇报。请在那里继续。",
    "session_unknown": "请给出你某个会话的 ID。发送“列表”可以查看。",
    "thread_taken": "这个话题是另一位成员的会话。请在话题之外 @ 我。",
    "too_many_threads": "这个会话所在的话题已达上限。请在其中一个里继续。",
}
