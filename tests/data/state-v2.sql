BEGIN TRANSACTION;
CREATE TABLE changes (
            id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, at REAL NOT NULL,
            actor TEXT NOT NULL, action TEXT NOT NULL, status TEXT NOT NULL,
            patches TEXT NOT NULL, settles INTEGER
        , author TEXT NOT NULL DEFAULT '');
INSERT INTO "changes" VALUES(1,'{project}',1.79823092583510875698e+09,'outside','change','done','[["{project}/.atomcode/memory.md", [336045005, ["utf-8", false], [], 420], [1027861746, ["utf-8", false], ["- from outside"], 420], [[3, 3, [], ["- from outside\n"], 49102459, -1]], [], []]]',NULL,'');
INSERT INTO "changes" VALUES(2,'{project}',1.79823092697726202014e+09,'person','add','done','[["{project}/.atomcode/memory.md", [1027861746, ["utf-8", false], [], 420], [4131579853, ["utf-8", false], ["- Deploy from the release branch"], 420], [[4, 4, [], ["- Deploy from the release branch\n"], 625631723, -1]], [], []]]',NULL,'');
INSERT INTO "changes" VALUES(3,'{project}',1.79823092887884068485e+09,'person','share','done','[["{project}/AGENTS.md", [3547219373, ["utf-8", false], [], 420], [3970771395, ["utf-8", false], ["- Deploy from the release branch"], 420], [[1, 1, [], ["- Deploy from the release branch\n"], 3084592715, -1]], [], []]]',NULL,'');
CREATE TABLE projects (
            project TEXT PRIMARY KEY, path BLOB NOT NULL, landmarks TEXT NOT NULL DEFAULT ''
        );
INSERT INTO "projects" VALUES('{project}',CAST('{project}' AS BLOB),'c5add6b66c dc4b671801 a6f338376b');
INSERT INTO "projects" VALUES('.',CAST('.' AS BLOB),'c5add6b66c dc4b671801 a6f338376b');
CREATE TABLE records (
            project TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, written REAL NOT NULL DEFAULT 0,
            UNIQUE (project, kind, key)
        );
INSERT INTO "records" VALUES('{project}','watched','','1798230925.6366885',1.79823092563674974443e+09);
INSERT INTO "records" VALUES('.','link','3','[["{project}/.atomcode/memory.md", "{project}/AGENTS.md"], ["Deploy from the release branch"], 3, []]',1.79823092895035028452e+09);
INSERT INTO "records" VALUES('{project}','remark','74dc7c84e2','["pitfall", "The dev server listens on port 8080", "The dev server listens on port 8080", "20261225-2035-f3d1", true, null, null, 2]',1.79823092956187796588e+09);
INSERT INTO "records" VALUES('{project}','proposal','0a87019c','{"id": "0a87019c", "action": "replace", "kind": "pitfall", "text": "The dev server listens on port 8080", "target": "{project}/.atomcode/memory.md", "evidence": ["The dev server listens on port 8080"], "old": ["{project}/.atomcode/memory.md", "{entry_id}"], "why": "It contradicts an entry.", "session": "20261225-2035-f3d1", "found": "The dev server listens on port 8080", "target_existed": true, "status": "waiting", "change": null, "sure": true, "absorbed": [], "lost": [], "remarks": ["74dc7c84e2"]}',1.7982309295689115524e+09);
INSERT INTO "records" VALUES('{project}','session','20261225-2035-f3d1','{"id": "20261225-2035-f3d1", "agent": null, "connected": false, "stage": "EXTRACT", "open": true, "extracted": true, "at": 0.0, "appends": {}, "prefetched": [], "files": [], "summarised": [], "last_prompt": "", "logged": "", "transcript": "", "transcript_read": 0, "stopped": false, "started": ""}',1.79823092957521247863e+09);
INSERT INTO "records" VALUES('{project}','dismissed','{problem_id}','"duplicate"',1.79823092970484209058e+09);
INSERT INTO "records" VALUES('{project}','ages','{project}/.atomcode/memory.md','[[2888153375, 1431558985, 1894995551, 2186114392, 1262043307], [1798230926, 1798230926, 1798230926, 1798230926, 1798230926]]',1.79823092972593569756e+09);
INSERT INTO "records" VALUES('{project}','ages','{project}/AGENTS.md','[[1746367619, 3574089373], [1798230928, 1798230928]]',1.79823092972594046588e+09);
CREATE TABLE seen (
            path BLOB PRIMARY KEY, project TEXT NOT NULL, checksum INTEGER NOT NULL,
            at REAL NOT NULL, mode INTEGER, content BLOB NOT NULL
        );
INSERT INTO "seen" VALUES(CAST('{project}/.atomcode/memory.md' AS BLOB),'{project}',4131579853,1.79823092700495886799e+09,420,CAST('- Use pnpm
- use pnpm
- The dev server listens on port 3000
- from outside
- Deploy from the release branch
' AS BLOB));
INSERT INTO "seen" VALUES(CAST('{project}/AGENTS.md' AS BLOB),'{project}',3970771395,1.79823092891009211546e+09,420,CAST('- Be brief
- Deploy from the release branch
' AS BLOB));
CREATE INDEX changes_by_status ON changes (project, status, actor);
CREATE INDEX seen_by_project ON seen (project, path, checksum);
COMMIT;
PRAGMA user_version = 2;
