"""Everyday software vocabulary in English and Chinese.

Entries are separated by `|` or a new line. Each lists words that mean much the same, and is known
by its first word. An underscore joins a two-word phrase.
"""

NEGATIONS = """
not no never cannot nor neither none nothing nowhere avoid without off skip forget omit stop forbid
forbidden prohibit ban banned disallow instead_of rather_than no_longer refrain off_limits
unnecessary nobody
不 别 勿 没 未 无 没有 不要 不得 不能 不可 不可以 不许 不准 不允许 不用 不必 不需要 不再 不应 不应该
不是 无需 无须 禁止 严禁 切勿 避免 杜绝 跳过 忘记 忘了 省略
而非 而不是 不使用
"""

# Words that say nothing of the subject. Some are here so that 不 or 别 inside them is no negation.
FILLER = """
always use using via all every each ever make_sure ensure remember need require only allow ok okay
fine get keep kept go goes live located stay set put place per up out own still now
currently want like prefer preferred favor favour please let project repo repository codebase user
it's i'm we're that's there's whenever once because both anything everything thing way done make
run handle written write through inside within under over around approximately usually
的 了 是 在 和 与 或 及 也 都 就 把 被 对 从 到 为
要 用 有 请 我 你 它 这 那 该 本 个 吧 时 里 中 上
下 得 地 着 给 让 由 会 能 可 需 应 并 且 但 而
再 还 很 将 以 于 按 做 写 放 跑 走 来 去 等 一下 我们
这个 那个 一个 使用 采用 必须 务必 一定 需要 应该 应当 可以 允许 一律 统一 所有 全部 任何 每次 总是
始终 永远 尽量 进行 通过 记得 时候 如果 因为 所以 但是 不过 以及 或者 然后 已经 目前 现在 项目 仓库
用户 偏好 喜欢 希望 倾向 优先 保持 位于 放在 存放 执行 运行 编写 要求 只 仅 只能 大约 非常 特别 分别
不管 无论 不然 先 首先 first 才 即 选用 选择 one_off
"""

SYNONYMS = """
answer reply response respond 回答 回复 答复 | explain explanation 解释 说明 讲解
ask confirm confirmation permission consent 问 询问 确认 同意 征得 征求
delete remove deletion erase rm 删除 删 删掉 移除 | create add 创建 新建 新增 添加 加 加上
edit modify change touch alter 修改 改 编辑 改动 更改 变更 动 | update upgrade bump 更新 升级
test 测试 单测 | unit 单元 | integration 集成 | e2e 端到端 | coverage 覆盖率
commit 提交 | push 推送 推 | pull 拉取 | branch 分支 | pr pull_request mr merge_request 合并请求
review reviewer approve approval 评审 审查 审核 审批 批准 | force 强制 | tag 标签
deploy deployment ship 部署 上线 | release publish 发布 发版 | rollback revert roll_back 回滚
build compile 构建 编译 打包 | install installation 安装 装 | start launch begin boot 启动 开始
restart reboot 重启 | check verify validate validation 检查 校验 验证 | lint linter | fix 修复
format formatter 格式化 格式 | indent indentation 缩进
type 类型 | hint annotation annotate 注解 标注
dependency dep deps 依赖 | package 包 | manage manager management 管理 管理器 | library lib 库
file 文件 | directory folder dir 目录 文件夹 | path 路径 | root 根 | script 脚本 | command cmd 命令
code source 代码 源码 | comment 注释 | doc docs documentation document 文档 | function func 函数
variable var 变量 | class 类 | method 方法 | module 模块 | component 组件 | constant 常量
name naming 命名 名称 名字 名 | username 用户名 | account 账号 账户 | email mail 邮箱 邮件
config configuration configure setting 配置 设置 | environment env 环境 | default 默认
database db 数据库 | migration migrate 迁移 | table 表 | column field 字段 | index 索引 | query 查询
data 数据 | cache 缓存 | queue 队列 | backup back_up 备份 | store storage save 存储 保存 存 储存
log logger 日志 | error exception 错误 异常 报错 | fail failure 失败 挂 | warning warn 警告
debug 调试 | retry attempt 重试 | timeout time_out 超时 | expire expiry ttl 过期 有效期 失效
retain retention 保留 | limit cap maximum max at_most exceed more_than 上限 限制 最多 最大 超过
minimum min at_least 至少 最少 最低 最小 下限 | version 版本 | port 端口 | listen 监听
server 服务器 | service 服务 | client 客户端 | api endpoint 接口 | request 请求 | return 返回
frontend front_end 前端 | backend back_end 后端 | page 页面 | ui interface 界面 | theme 主题
style css 样式 风格 | loop 循环 | thread 线程
connection 连接 | size 大小 | rule convention 规则 规范 约定
image picture 图片 镜像 | container 容器 | cluster 集群 | mode 模式
production prod 生产 线上 正式 | staging 预发 预发布
dev development develop 开发 | local locally 本地
secret credential 密钥 凭证 | password 密码 | token 令牌 | auth authentication 认证 鉴权
login log_in sign_in 登录 | message msg 消息 信息 | language 语言 | timezone time_zone tz 时区
time timestamp 时间 时间戳 | date 日期 | line 行 | length long 长度 | character char 字符
quote 引号 | semicolon 分号 | emoji 表情 表情符号 | import 导入 | export 导出 | generate 生成
owner owns maintain maintainer responsible 负责 负责人 维护 | team 团队 | meeting 会议 例会
standup stand_up 站会 | direct directly straight 直接 | existing 现有 已有 | new 新
summary summarize summarise recap 总结 摘要 | plan 计划 方案
task job 任务 | example sample 示例 例子
mock stub 模拟 | network 网络 | proxy 代理 | memory 内存 | performance 性能 | security 安全
hardcode hard_code hard_coded 硬编码 写死 | refactor 重构 | print 打印 | output 输出 | input 输入
upload 上传 | download 下载 | send 发送 | call invoke 调用 | read 读取 读
order 订单 | payment 支付 | search 搜索 | money amount 金额 | encoding encode 编码 | tool 工具
framework 框架 | pipeline 流水线 | monitor 监控 | alert alarm 告警 报警 | admin administrator 管理员
pagination paginate 分页 | parameter param argument arg 参数 | prefix 前缀 | suffix 后缀
level 级别 | distinguish 区别 识别 | alias 别名
different 不同 | future 未来 | feature 功能 | guess 猜 猜测
"""

# One family a paragraph: to choose one member is to reject the others.
RIVALS = """
before prior ahead 前 之前 以前 | after afterwards 后 之后 以后

enable turn_on switch_on 开启 启用 打开 开 | disable turn_off switch_off 关闭 禁用 关掉 停用 关

concise short brief terse succinct briefly 简洁 简短 精简 简练 简明 简要
detailed verbose lengthy thorough long_winded wordy detail 详细 冗长 啰嗦 详尽

manual manually by_hand 手动 手工 人工 | automatic automatically auto 自动

dark 深色 暗色 暗黑 | light 浅色 亮色

sync synchronous synchronously 同步 | async asynchronous asynchronously 异步

public 公开 公有 公网 | private internal 私有 内部 内网

mandatory required compulsory 必填 必选 | optional 可选 选填

true | false

include track 包含 包括 | exclude ignore 排除 忽略

stable 稳定 | flaky experimental

mutable 可变 | immutable 不可变

monorepo monolith 单体 | microservice 微服务

support 支持 | deprecated obsolete 废弃 弃用

accept 接受 | reject deny refuse block 拒绝

absolute 绝对 | relative 相对

uppercase upper 大写 | lowercase lower 小写

ascending asc oldest 升序 正序 | descending desc newest 降序 倒序

increase raise 增加 提高 | decrease reduce 减少 降低

large big 大 | small tiny 小

high 高 | low 低

fast quick 快 | slow 慢

left 左 | right 右

top 顶部 开头 | bottom 底部 末尾 结尾

parallel concurrent concurrently 并行 并发 | serial serially sequential sequentially 串行

strict 严格 | loose lenient 宽松

formal | casual informal 随意 口语

singular 单数 | plural 复数

single 单 | double 双

soft 软 逻辑删除 | hard 硬 物理删除

show visible 显示 | hide hidden 隐藏

readonly read_only 只读 | writable read_write 可写 读写

tab 制表符 | space 空格

camelcase camel_case 驼峰 | snake_case 下划线 蛇形 | kebab kebab_case 短横线 中划线 | pascalcase

english 英文 英语 | chinese mandarin 中文 汉语 | japanese 日文 日语 | german | french | spanish

monday 周一 星期一 | tuesday 周二 星期二 | wednesday 周三 星期三 | thursday 周四 星期四
friday 周五 星期五 | saturday 周六 星期六 | sunday 周日 周天 星期日 星期天

morning 上午 早上 | afternoon 下午 | night evening 晚上 夜间 凌晨

hourly 每小时 | daily nightly 每天 每日 每晚 | weekly 每周 | monthly 每月 | quarterly 每季度

ms millisecond 毫秒 | second sec 秒 秒钟 | minute 分钟 | hour 小时 | day 天 | week 周 星期
month 月 | year 年

kb | mb | gb | tb

merge 合并 合入 | rebase 变基 | squash

main 主分支 主干 | master | trunk

npm | pnpm | yarn | bun

pip | uv | poetry | conda | pipenv | pdm

ruff | black | flake8 | pylint | yapf

mypy | pyright

eslint | biome | prettier

pytest | unittest

jest | vitest | mocha

playwright | cypress | selenium | puppeteer

webpack | vite | rollup | esbuild | parcel

maven mvn | gradle | bazel | cmake | meson

react | vue | angular | svelte

redux | zustand | mobx | pinia | vuex

django | flask | fastapi

axios | fetch

postgres postgresql pg | mysql | sqlite | mongodb mongo | mariadb | oracle

redis | memcached

kafka | rabbitmq | rocketmq

docker | podman

nginx | apache | caddy

aws | gcp | azure | aliyun 阿里云 | 腾讯云

vercel | netlify | heroku

bash | zsh | fish | powershell

vim | neovim nvim | emacs | vscode vs_code | intellij

linux | macos mac | windows

typescript ts | javascript js | python | java | kotlin | rust | golang | c++ | c#

json | yaml yml | toml | xml | csv | protobuf

rest restful | graphql | grpc

http | https

lf | crlf

utc | cst | pst | est | 北京时间
"""

NUMBERS = """
0 zero 零 | 1 one 一 | 2 two twice 二 两 | 3 three 三
4 four 四 | 5 five 五 | 6 six 六 | 7 seven 七
8 eight 八 | 9 nine 九 | 10 ten 十 | 12 twelve 十二 | 15 fifteen 十五 | 20 twenty 二十
30 thirty 三十 | 60 sixty 六十
"""
