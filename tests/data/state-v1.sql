BEGIN TRANSACTION;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, at REAL NOT NULL,
    actor TEXT NOT NULL, action TEXT NOT NULL, status TEXT NOT NULL, patches TEXT NOT NULL,
    settles INTEGER
);
INSERT INTO "changes" VALUES(1,'{project}',1.79817926908649134637e+09,'person','edit','done','[["{project}/.atomcode/memory.md", [552691470, ["utf-8", false], ["- original"]], [4178399619, ["utf-8", false], ["- edited"]], [[0, 0, ["- original\n"], ["- edited\n"], -1, -1]]]]',NULL);
CREATE TABLE records (
    project TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL,
    UNIQUE (project, kind, key)
);
INSERT INTO "records" VALUES('{project}','session','chat','{"id": "chat", "agent": null, "connected": false, "stage": "EXTRACT", "open": true, "extracted": true, "at": 1798179269.1009715, "appends": {}, "prefetched": [], "files": [], "summarised": [], "last_prompt": "", "logged": "", "transcript_read": 0}');
INSERT INTO "records" VALUES('{project}','remark','f3ea2a1baa','["pattern", "Use cents", "Use cents", "chat", true, null]');
INSERT INTO "records" VALUES('{project}','proposal','1b9f4ae9','{"id": "1b9f4ae9", "action": "add", "kind": "pattern", "text": "Use cents", "target": "{project}/.memories/repo/general-notes.md", "evidence": ["Use cents"], "old": null, "why": "", "session": "chat", "found": "Use cents", "remarks": ["f3ea2a1baa"], "target_existed": false, "status": "waiting", "change": null}');
INSERT INTO "records" VALUES('{project}','readings','atomcode/memory','[102]');
INSERT INTO "records" VALUES('{project}','readings','memories/user','[0]');
INSERT INTO "records" VALUES('{project}','seen','','"/eRUDA=="');
CREATE INDEX changes_by_status ON changes (project, status, actor);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('changes',1);
COMMIT;
PRAGMA user_version = 1;
