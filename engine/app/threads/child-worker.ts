import { serveParent } from "../../base/threads/thread.ts";
import type { ChildThreadParent } from "../../runtime/jobs/child-protocol.ts";
import { createChildService } from "../runs/child-service.ts";
import { setUpEngine } from "../set-up.ts";

setUpEngine();

const service = {};
Object.assign(service, createChildService(serveParent<ChildThreadParent>(service)));
