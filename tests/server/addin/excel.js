// A stand-in for desktop Excel underneath Microsoft's real office.js: it starts custom functions, takes their
// results, and answers the Excel API from a small workbook. It calculates nothing.
(() => {
  const [SELECTION_EVENT, MESSAGE_EVENT] = [2, 33];
  const listeners = new Map();
  const pending = new Map();
  let lastId = 0;

  /** The array type of COM, in which the host speaks. */
  const com = (...items) =>
    Object.assign(items, { toArray: () => Array.from(items), dimensions: () => 1, getItem: (index) => items[index] });

  const excel = (window.excel = {
    sheets: { Sheet1: {} }, // by address: a constant, or {formula, value, unbound, format}
    names: [],
    sheetNames: {}, // by sheet
    tables: {}, // by name: {sheet, columns: the address of each column's body, by heading}
    author: "",
    locked: [],
    active: "A1",
    written: [],
    opened: [],
    calculations: [],
    settingsWrites: 0,
    ready: false,
    firstCalls: undefined, // made as soon as office.js says that it is ready

    /** Start calls, and return what office.js sends back for each. */
    invoke(calls) {
      const ids = calls.map(() => ++lastId);
      const messages = calls.map(({ name, args, address = "Sheet1!Z1", addresses }, index) => {
        const body = { invocationId: ids[index], functionName: name, parameterValues: args, flags: 5 };
        return com(1, 1000, "", JSON.stringify({ ...body, address, parameterAddresses: addresses }), "", false);
      });
      // One at a time, because office.js takes a list of exactly two for a table.
      for (const message of messages) listeners.get(MESSAGE_EVENT)(MESSAGE_EVENT, com(message));
      return Promise.all(ids.map((id) => new Promise((resolve) => pending.set(id, resolve))));
    },

    /** Cancel the latest call, as Excel does when its cell is edited. */
    cancel() {
      const message = com(1, 1001, "", JSON.stringify({ invocationId: lastId }), "", false);
      listeners.get(MESSAGE_EVENT)(MESSAGE_EVENT, com(message));
    },

    /** Report an edit or a recalculation, by its number in office.js. */
    raise(event) {
      const body = JSON.stringify({ address: excel.active, worksheetId: "Sheet1" });
      listeners.get(MESSAGE_EVENT)(MESSAGE_EVENT, com(com(65536, event, "Workbook", body, "", false)));
    },

    select(address) {
      excel.active = address;
      listeners.get(SELECTION_EVENT)(SELECTION_EVENT, com());
    },
  });

  const a1 = (row, column) => String.fromCharCode(65 + column) + (row + 1);

  function place(address) {
    if (!/^[A-Z]\d+$/.test(address)) throw new Error("There is no such cell.");
    return [Number(address.slice(1)) - 1, address.charCodeAt(0) - 65];
  }

  function range(sheet, top, left, bottom = top, right = left) {
    const cells = excel.sheets[sheet];
    const each = (read) =>
      Array.from({ length: bottom - top + 1 }, (_, row) =>
        Array.from({ length: right - left + 1 }, (_, column) => read(cells[a1(top + row, left + column)] ?? "")),
      );
    const used = Object.keys(cells)
      .map(place)
      .filter(([row, column]) => row >= top && row <= bottom && column >= left && column <= right);
    const edge = (pick, axis) => pick(...used.map((cell) => cell[axis]));
    return {
      Address: `${sheet}!${a1(top, left)}${bottom > top || right > left ? `:${a1(bottom, right)}` : ""}`,
      RowIndex: top,
      ColumnIndex: left,
      RowCount: bottom - top + 1,
      ColumnCount: right - left + 1,
      get Values() {
        return each((cell) => cell.value ?? cell);
      },
      get ValueTypes() {
        return each((cell) => (cell === "" ? "Empty" : typeof (cell.value ?? cell) === "number" ? "Double" : "String"));
      },
      get Formulas() {
        return each((cell) => cell.formula ?? cell);
      },
      set Formulas([[formula]]) {
        if (excel.locked.includes(sheet)) throw new Error("The sheet is protected.");
        const format = cells[a1(top, left)]?.format;
        // A cell that is formatted as text keeps whatever is entered as text.
        cells[a1(top, left)] = format === "@" ? { value: formula } : { formula, value: "#BUSY!" };
        if (format) cells[a1(top, left)].format = format;
        excel.written.push(this.Address);
      },
      get NumberFormat() {
        return each((cell) => cell.format ?? "General");
      },
      set NumberFormat([[format]]) {
        cells[a1(top, left)].format = format;
      },
      Calculate() {
        const cell = cells[a1(top, left)];
        if (cell.unbound) cell.value = "#NAME?";
      },
      GetCell: (row, column) => range(sheet, top + row, left + column),
      GetResizedRange: (rows, columns) => range(sheet, top, left, bottom + rows, right + columns),
      GetUsedRangeOrNullObject: () =>
        used.length ? range(sheet, edge(Math.min, 0), edge(Math.min, 1), edge(Math.max, 0), edge(Math.max, 1)) : null,
      GetSpecialCellsOrNullObject() {
        const items = used.filter((cell) => cells[a1(...cell)].formula).map((cell) => range(sheet, ...cell));
        return items.length ? { Areas: collection(items) } : null;
      },
    };
  }

  const collection = (items) => ({ items, GetItemAt: (index) => items[index] });

  function worksheet(name) {
    if (!excel.sheets[name]) throw new Error("There is no such sheet.");
    const GetRange = (address) => range(name, ...(address ?? "A1:Z999").replaceAll("$", "").split(":").flatMap(place));
    return { Id: name, Name: name, Names: collection(excel.sheetNames[name] ?? []), GetRange };
  }

  function table(name) {
    const { sheet, columns } = excel.tables[name];
    const body = (address) => ({ Id: address, GetDataBodyRange: () => worksheet(sheet).GetRange(address) });
    const corners = Object.values(columns).flatMap((address) => address.split(":"));
    return { ...body(`${corners[0]}:${corners.at(-1)}`), Columns: { item: (heading) => body(columns[heading]) } };
  }

  const workbook = {
    Application: {
      Calculate: (kind) => void excel.calculations.push(kind),
      CreateWorkbook: (file) => ({ Open: () => void excel.opened.push(file) }),
    },
    get Worksheets() {
      const events = { _RegisterDataChangedEvent() {}, _RegisterCalculatedEvent() {} };
      return { items: Object.keys(excel.sheets).map(worksheet), item: worksheet, ...events };
    },
    get Names() {
      return { ...collection(excel.names), item: (name) => excel.names.find(({ Name }) => Name === name) };
    },
    get Properties() {
      return { Author: excel.author };
    },
    Tables: { item: table },
    GetActiveCell: () => range("Sheet1", ...place(excel.active)),
    // The object behind custom functions.
    SetInvocationArrayResults: (results) => results.forEach((result) => pending.get(result[0])(result)),
    _SetOsfControlContainerReadyForCustomFunctions: () => {
      excel.ready = true;
      setTimeout(() => (excel.firstResults ??= excel.firstCalls && excel.invoke(excel.firstCalls)));
    },
    _GetEnabledFeatures: () => [],
    NotifyActionHandlerReady() {},
  };

  // office.js comes back to a range in a later request by the number that it was kept under.
  const kept = [];
  const keep = (object) => (object.Address || object.Areas ? { _ReferenceId: String(kept.push(object)) } : {});

  function loaded(object, select) {
    if (object.items) return { _Items: object.items.map((item) => loaded(item, select)) };
    const keys = select.map((key) => key.replace("items/", "").replace(/^./, (first) => first.toUpperCase()));
    return { ...keep(object), ...Object.fromEntries([...keys, "Id", "Name"].map((key) => [key, object[key]])) };
  }

  function invokeMethod(object, name, info) {
    if (name === "_KeepReference" || name === "_RemoveReference") return undefined;
    if (!object[name]) throw new Error(`The stand-in for Excel has no ${name}.`);
    return object[name](...(info?.Arguments ?? []));
  }

  /** Carry out one request of the Excel API: paths lead to objects, and actions read, call or set them. */
  function perform({ Actions, ObjectPaths }) {
    const follow = (id) => {
      const { ObjectPathType: type, ParentObjectPathId, Name, ArgumentInfo } = ObjectPaths[id];
      if (type <= 2) return workbook;
      if (type === 6) return kept[Name - 1];
      const parent = follow(ParentObjectPathId);
      if (type === 4) return parent[Name];
      return invokeMethod(parent, type === 5 ? "item" : Name, ArgumentInfo);
    };
    const Results = Actions.map(({ Id, ActionType: type, ObjectPathId, Name, ArgumentInfo, QueryInfo }) => {
      if (type === 5) return { ActionId: Id }; // A marker: office.js keeps an event's handler once it comes back.
      const object = follow(ObjectPathId);
      let Value = object && keep(object);
      if (object && type === 2) Value = loaded(object, QueryInfo.Select);
      if (type === 3) Value = invokeMethod(object, Name, ArgumentInfo);
      if (type === 4) object[Name] = ArgumentInfo.Arguments[0];
      return { ActionId: Id, Value };
    });
    return { Results };
  }

  const sets = { excelapi: "1.17", customfunctions: "1.9", customfunctionsruntime: "1.4", sharedruntime: "1.1" };
  const context = {
    GetAppType: () => 1,
    GetAppVersion: () => "16.0",
    GetHostFullVersion: () => "16.0.18000.20000",
    GetAppUILocale: () => "en-US",
    GetAppDataLocale: () => "en-US",
    GetAppCapabilities: () => 0,
    GetActivationMode: () => 0,
    GetControlIntegrationLevel: () => 0,
    GetSupportedMatrix: () => JSON.stringify(sets),
    GetSettings: () => ({ Read() {}, Write: () => (excel.settingsWrites += 1) }),
  };
  const unknown = (key) => (/Theme|InitialDisplay|FeatureGates|Dialog/.test(String(key)) ? undefined : () => "");

  window.external = {
    GetHostInfo: () => "Excel$Win32$16.01$en-US$$$$3",
    GetContext: () => new Proxy(context, { get: (known, key) => known[key] ?? unknown(key) }),
    RegisterEvent(event, target, listener, done) {
      listeners.set(event, listener);
      setTimeout(() => done(com(0)));
    },
    UnregisterEvent() {},
    Execute(method, args, done) {
      const request = args.flat(3).find((part) => String(part).includes('"Actions"'));
      let reply;
      try {
        reply = request ? perform(JSON.parse(request)) : {};
      } catch (error) {
        reply = { Error: { Code: "GeneralException", Message: error.message } };
      }
      setTimeout(() => done?.(com(0, com(200, com(), JSON.stringify(reply)))));
    },
  };
})();
