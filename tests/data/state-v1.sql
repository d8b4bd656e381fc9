BEGIN TRANSACTION;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, at REAL NOT NULL,
    actor TEXT NOT NULL, action TEXT NOT NULL, status TEXT NOT NULL, patches TEXT NOT NULL,
    settles INTEGER
);
INSERT INTO "changes" VALUES(1,'{project}',1.79819099483162975314e+09,'person','edit','done','[["{project}/.atomcode/memory.md", [1353149435, ["utf-8", false], ["- original"]], [4027255131, ["utf-8", false], ["- edited"]], [[0, 0, ["- original\n"], ["- edited\n"], -1, 1289687926]]]]',NULL);
INSERT INTO "changes" VALUES(2,'{project}',1.79819099516453075405e+09,'person','move','done','[["{home}/.atomcode/memory.md", [null, ["utf-8", false], []], [2348617097, ["utf-8", false], ["- \u4e2d\u6587\u56de\u590d"]], [[0, 0, [], ["- \u4e2d\u6587\u56de\u590d\n"], -1, -1]]], ["{project}/.atomcode/memory.md", [4027255131, ["utf-8", false], ["- \u4e2d\u6587\u56de\u590d"]], [4178399619, ["utf-8", false], []], [[1, 1, ["- \u4e2d\u6587\u56de\u590d\n"], [], 3152321712, -1]]]]',NULL);
INSERT INTO "changes" VALUES(3,'{project}',1.79819099542995500563e+09,'person','sync','done','[["{project}/.memories/session/notes-chat.md", [null, ["utf-8", false], []], [2359549811, ["utf-8", false], ["- pattern: Use cents"]], [[0, 0, [], ["- pattern: Use cents\n"], -1, -1]]]]',NULL);
INSERT INTO "changes" VALUES(4,'{project}',1.79819099569275498394e+09,'person','sync','done','[["{project}/.memories/session/notes-chat.md", [2359549811, ["utf-8", false], []], [1815562796, ["utf-8", false], ["- pattern: Maps bill by tile"]], [[1, 1, [], ["- pattern: Maps bill by tile\n"], 2143940722, -1]]]]',NULL);
INSERT INTO "changes" VALUES(5,'{project}',1.79819099593321061135e+09,'person','checkpoint','done','[["{project}/.memories/session/summary-cart-build.md", [null, ["utf-8", false], []], [616976739, ["utf-8", false], ["- refunds are separate orders"]], [[0, 0, [], ["# Summary: cart / build\n", "\n", "## Decided\n", "- refunds are separate orders\n"], -1, -1]]]]',NULL);
INSERT INTO "changes" VALUES(6,'{project}',1.79819099639934229855e+09,'person','add','undone','[["{project}/.atomcode/memory.md", [4178399619, ["utf-8", false], []], [3230712423, ["utf-8", false], ["- undone"]], [[1, 1, [], ["- undone\n"], 3152321712, -1]]]]',NULL);
CREATE TABLE records (
    project TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL,
    UNIQUE (project, kind, key)
);
INSERT INTO "records" VALUES('{project}','readings','atomcode/memory','[112, 122, 131, 122]');
INSERT INTO "records" VALUES('{project}','readings','memories/user','[0]');
INSERT INTO "records" VALUES('{project}','session','chat','{"id": "chat", "agent": null, "connected": false, "stage": "EXTRACT", "open": true, "extracted": true, "at": 1798190995.928738, "appends": {".memories/session/notes-chat.md": 2}, "prefetched": [], "files": ["summary-cart-build.md"], "summarised": ["276d689449", "e44e42d324"], "last_prompt": "", "logged": "", "transcript": "", "transcript_read": 0}');
INSERT INTO "records" VALUES('{project}','slice','cart','{"build": ["Use cents", "Maps bill by tile", "refunds are separate orders"]}');
INSERT INTO "records" VALUES('{project}','proposal','1b9f4ae9','{"id": "1b9f4ae9", "action": "add", "kind": "pattern", "text": "Use cents", "target": "{project}/.memories/repo/general-notes.md", "evidence": ["pattern: Use cents"], "old": null, "why": "", "session": "chat", "found": "Use cents", "remarks": ["d7b654182c"], "target_existed": false, "status": "waiting", "change": null}');
INSERT INTO "records" VALUES('{project}','proposal','9f9f9582','{"id": "9f9f9582", "action": "add", "kind": "pattern", "text": "Maps bill by tile", "target": "{project}/.memories/repo/general-notes.md", "evidence": ["pattern: Maps bill by tile"], "old": null, "why": "", "session": "chat", "found": "Maps bill by tile", "remarks": ["274d275bed"], "target_existed": false, "status": "rejected", "change": null}');
INSERT INTO "records" VALUES('.','settings','{project}/.claude/settings.local.json','[]');
INSERT INTO "records" VALUES('.','settings','{project}/.mcp.json','[[], ["mcpServers"]]');
CREATE INDEX changes_by_status ON changes (project, status, actor);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('changes',7);
COMMIT;
PRAGMA user_version = 1;
