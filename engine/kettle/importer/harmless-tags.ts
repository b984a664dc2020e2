// The tags that may go unread without making a step incomplete. Each is checked against Kettle's and Hop's source.
//
// A path covers all that is inside it, `*` stands for any text, and `path=a|b` covers only those values.
// A mapping can also call `node.ignore(path)`, which is better where that depends on its other options.

/** By type ids, paths that are separated by spaces. `*` is for every step and entry. */
export type TagList = Record<string, string>;

/** These change no result: they concern speed, memory, logs or looks, or ask for what Samovar always does. */
export const withoutEffect: TagList = {
  "*": `gui xloc yloc draw nr attributes attributes_* remotesteps custom_distribution
    *cache_size use_batch useBatch buffer_size lazy_conversion lazy_conversion_active
    *create_parent_folder *createParentFolder create_destination_folder createDestinationFolder`,
  "Abort ABORT": "always_log_rows loglevel messageabort",
  "BlockingStep BlockingTransform GroupBy MemoryGroupBy JoinRows SortRows":
    "directory prefix sort_prefix sort_size free_memory compress compress_variable* fields/field/presorted",
  "BlockUntilStepsFinish BlockUntilTransformsFinish StepsMetrics": "*/copyNr",
  "CombinationLookup DimensionLookup": "preloadCache preload_cache",
  ConcatFields: "format encoding compression file/name file/extention file/add_* file/do_not_open_new_file_init",
  "CsvInput FixedInput": "parallel newline_possible format file_type",
  S3CSVINPUT: "parallel max_line_size filename_field",
  DBJoin: "cache parameter/field/type",
  DynamicSQLRow: "query_only_on_change",
  ExcelInput: "spreadsheet_type encoding",
  "ExcelOutput TypeExitExcelWriterStep TypeExitExcelWriterTransform": `custom fields/field/type file/autosizecolums
    file/usetempfiles file/tempdirectory file/stream_data file/nullisblank file/retain_null_values makeSheetActive
    forceFormulaRecalculation leaveExistingStylesUnchanged rowWritingMethod=overwrite`,
  FilesToResult: "file_type",
  "FilterRows JoinRows": "compare/*value/name compare/*value/mask compare/*value/length compare/*value/precision",
  getXMLData: "prunePath namespaceaware ignorecomments",
  "HTTP HTTPPOST Rest WEBSERVICE_AVAILABLE":
    "connectionTimeout connectTimeOut closeIdleConnectionsTime preemptive non_preemptive_basic_auth",
  Janino: "java_target_version",
  "Mapping SimpleMapping MultiMapping": "allow_multiple_* mappings/*/description",
  MergeRows: "compare align_input_layouts",
  MultiwayMergeJoin: "number_input",
  "MySQLBulkLoader OraBulkLoader PGBulkLoader": `commit bulk_size bind_size read_size sqlldr psqlPath fifo_file_name
    control_file data_file log_file bad_file discard_file erase_files direct_path parallel local enclosure delimiter
    escape_char encoding character_set loadCharSet alt_rec_term fail_on_* stop_on_error`,
  PropertyInput: "encoding",
  "ScriptValueMod ScriptValue": "optimizationLevel languageVersion",
  SelectValues: "fields/meta/storage_type",
  Sequence: "use_counter",
  StreamLookup: "input_sorted preserve_memory sorted_list integer_pair",
  TableInput: "row-meta cached_row_meta_active",
  "TextFileInput TextFileInput2 OldTextFileInput": "format enclosure_breaks",
  UniqueRowsByHashSet: "store_values",
  Validator: "validator_field/validation_name suppress_*",
  ValueMapper: "fields/field/empty_string_equals_null",
  XMLInputStream: "defaultStringLen xml*Field",

  CHECK_DB_CONNECTIONS: "connections/connection/waittime",
  COPY_FILES: "fields/field/*_configuration_name",
  FILES_EXIST: "filename",
  "FTP FTP_PUT SFTP SFTPPUT": `timeout control_encoding compression createTargetFolder createRemoteFolder
    createDestinationFolder createMoveFolder preserveTargetFileTimestamp`,
  MAIL: "encoding importance sensitivity check_server_identity",
  "TRANS JOB PIPELINE WORKFLOW":
    "wait_until_finished follow_abort_remote logging_remote_work expand_remote_job pass_export",
  "UNZIP ZIP_FILE MOVE_FILES": "compressionrate createFolder create_move_to_* createMoveToDirectory",
};

const fieldFormats = "type format decimal group currency length precision trim_type roundingType".replaceAll(
  /\S+/g,
  "fields/field/$&",
);

/** These count only under other options. With those, the mapping reads them, or the importer reports the option. */
export const dormant: TagList = {
  "*": `description copies distribute parallel partitioning target_*_partitioning
    *date_time_format accept_field accept_stepname accept_transform_name rownum_field include_field
    *_files_extension *_files_destination_directory file/haspartno`,
  Calculator: "failIfNoFile calculation/field_*",
  CheckSum: "resultType compatibilityMode oldChecksumBehaviour",
  CloneRow: "nrclones",
  "CombinationLookup ConcurrentSafeCombinationLookup": "crcfield",
  ConcatFields: `enclosure enclosure_fix_disabled file/pad ${fieldFormats}`,
  CsvInput: "filename filename_field schemaDefinition",
  DBLookup: "cache_load_all lookup/fail_on_multiple",
  "DBLookup InsertUpdate Update Delete SynchronizeAfterMerge": "lookup/key/name lookup/key/name2",
  Delay: "scaletime_field",
  DimensionLookup: "commit min_year max_year *start_date_* tkSourceField fields/field/type fields/field/update",
  "DimensionLookup CombinationLookup ConcurrentSafeCombinationLookup": "fields/return/use_autoinc",
  "ExcelInput GetFileNames GetSubFolders GetFilesRowsCount PropertyInput getXMLData JsonInput LoadFileInput TextFileInput TextFileInput2 OldTextFileInput": `file*/name
    file*/filemask file*/exclude_filemask file*/file_required file*/include_subfolders
    doNotFailIfNoFile addresultfile readurl removeSourceField resetrownumber error_line_skipped`,
  "ExcelOutput TypeExitExcelWriterStep TypeExitExcelWriterTransform":
    "file/password file/protected_by template/sheetname template/append appendOffset appendEmpty appendOmitHeader fields/field/commentAuthorField",
  ExecProcess: "argumentFields",
  ExecSQL: "arguments/argument/name set_params",
  "FilterRows JoinRows":
    "compare/*operator compare/*function compare/*value/type compare/*value/text compare/*value/isnull compare/*leftvalue compare/*rightvalue",
  FixedInput: "line_width",
  "Formula Janino": "*formula/value_*",
  FuzzyMatch: "separator closervalue maxMatches m*imalValue caseSensitive outputvaluefield lookup/value/*name",
  "GetFileNames GetFilesRowsCount PropertyInput": "filename_Field",
  "GroupBy MemoryGroupBy": `fields/field/subject fields/field/valuefield give_back_row add_linenr linenr_fieldname
    field_ignore`,
  "HTTP HTTPPOST Rest": `url urlField method methodFieldName bodyField httpPassword password trustStorePassword proxyPort
    proxy_port non_proxy_hosts targetfilename_exten*ion *_fieldname maxPagesLoops streamingFormat streamingEvent* retryDelayMs retryStatusCode*
    retryMethod*`,
  IfNull: "replaceAll* setEmptyStringAll selectValuesType */value */mask",
  JsonOutput: "outputValue encoding file/name file/extention file/add_* file/DoNotOpenNewFileInit addtoresult",
  MAIL: `auth_user auth_password priority secureconnectiontype filetypes zip_* include_date contact_* sourcefilefoldername
    sourcewildcard dynamic* zipFilenameDynamic attachContentField attachContentFileNameField message_output_field`,
  "Mapping SimpleMapping MultiMapping": "mappings/*/rename_on_output mappings/*/main_path",
  "Mapping SimpleMapping TransExecutor JobExecutor TRANS JOB": "directory directory_path *_object_id",
  "MySQLBulkLoader OraBulkLoader PGBulkLoader": "*/date_mask */field_format_ok",
  "TransExecutor JobExecutor PipelineExecutor WorkflowExecutor":
    "execution_*_field result_rows_field group_field group_time",
  GetTableNames: "schemaNameField",
  PropertyInput: "section ini_section ini_section_field",
  ProcessFiles: "targetfilenamefield",
  ReplaceString: "fields/field/replace_* fields/field/use_regex fields/field/case_sensitive fields/field/whole_word",
  RegexEval: `${fieldFormats} fields/field/name fields/field/nullif fields/field/ifnull fields/field/trimtype unicode`,
  ReservoirSampling: "reservoir_sampling/seed",
  RowGenerator: "limit interval_in_ms row_time_field last_time_field",
  SelectValues: "fields/*/precision fields/select_unspecified",
  Sequence: "connection schema seqname counter_name start_at increment_by max_value",
  SortRows: "fields/field/collator_strength",
  SplitFieldToRows3: "resetrownumber",
  StringOperations: "fields/field/pad_char",
  SwitchCase: "*target_step *target_transform",
  TableOutput:
    "fields/field/stream_name fields/field/column_name tablename_in_table tablename_field return_field partitioning_*",
  "TextFileInput TextFileInput2 OldTextFileInput": `nr_* length date_format_lenient fields/field/position enclosure
    separator escapechar passing_through_fields skip_bad_files file_error_*`,
  "TextFileOutput TextFileOutputLegacy S3FileOutputPlugin": `enclosure_forced enclosure_fix_disabled file/pad file/name fileNameField
    ${fieldFormats}`,
  "Unique UniqueRowsByHashSet": "count_field reject_duplicate_row error_description",
  Update: "ignore_flag_field skip_lookup",
  WriteToLog: "limitRows* displayHeader logmessage fields/field/name",
  XMLInputStream: "encoding",

  "COPY_FILES MOVE_FILES": "*_empty_folders ifmovedfileexists destinationFolder *moved_* *Moved* SpecifyMoveFormat",
  "MOVE_FILES COPY_MOVE_RESULT_FILENAMES UNZIP ZIP_FILE FTP":
    "nr_errors_less_than nr_limit movetodirectory AddDateBeforeExtension addOriginalTimestamp",
  "COPY_MOVE_RESULT_FILENAMES DELETE_RESULT_FILENAMES FOLDER_IS_EMPTY": "wildcard wildcardexclude",
  "DELETE_FILES ADD_RESULT_FILENAMES TRUNCATE_TABLES":
    "fields/field/name fields/field/filemask fields/field/schemaname include_subfolders",
  COPY_MOVE_RESULT_FILENAMES: "destination_folder OverwriteFile AddDestinationFilename RemovedSourceFilename",
  DELETE_FOLDERS: "limit_folders success_condition=success_if_no_errors",
  EVAL_TABLE_CONTENT: "schemaname tablename custom_sql is_usevars add_rows_result clear_result_rows",
  "FTP FTP_PUT SFTP SFTPPUT":
    "proxy* socksproxy_* keyfilename keyfilepass destinationfolder addFilenameResut wildcard localdirectory",
  SET_VARIABLES: "file_variable_type replacevars",
  SHELL: "filename script argument*",
  "SHELL TRANS JOB PIPELINE WORKFLOW": "loglevel logfile logext set_append_logfile add_date add_time",
  "SIMPLE_EVAL EVAL_FILES_METRICS":
    "success*condition comparevalue minvalue maxvalue fieldname fieldtype mask scale Result_field_* result_filenames_wildcard",
  SPECIAL: "start schedulerType interval* hour minutes weekDay dayOfMonth",
  SQL: "sql sqlfilename*",
};

const everyFlow = `id name description extended_description *_version *_status created_* modified_* filename
  key_for_session_key is_key_private *_type=Normal|SingleThreaded|SerialSingleThreaded
  size_rowset sleep_time_* feedback_* using_thread_priorities capture_* *_performance_capturing_*
  slaveservers clusterschemas partitionschemas maxdate dependencies log *-log-table pass_batchid use_batchid use_logfield`;

/** The same for what a file has besides its steps and connections. A transformation has most of it in `<info>`. */
export const harmlessInFlows = `${everyFlow} ${everyFlow.replaceAll(/\S+/g, "info/$&")}
  notepads attributes *error/source_* *error/target_* *error/*_valuename *error/max_* *error/min_pct_rows
  order/hop/enabled hops/hop/evaluation slave-step-copy-partition-distribution`;

/** The same for a `<connection>`. */
export const harmlessInConnections = `attributes/attribute/code *tablespace server port database username password
  pluginId pluginName driverClassName connectionType=AUTOMATIC|SID|SERVICE_NAME sslServerDnMatch *StoreType
  sshTunnelHost sshTunnelPort sshTunnelUse* sshTunnelPass* sshTunnelPrivateKeyFile`;

/** The same for the codes of a connection's attributes, and the options of its driver. */
export const harmlessInDrivers = `PORT_NUMBER CUSTOM_* DATABASE_DIALECT_ID PREFERRED_SCHEMA_NAME
  USE_POOLING *_POOL_SIZE POOLING_* STREAM_RESULTS PRESERVE_RESERVED_WORD_CASE QUOTE_ALL_FIELDS
  *timeout *fetchSize *prefetch useCursorFetch reWriteBatched* useServerPrepStmts cachePrepStmts prepStmtCache*
  prepareThreshold useCompression tcpKeepAlive autoReconnect* maxReconnects allowPublicKeyRetrieval allowMultiQueries
  allowLoadLocalInfile useUnicode characterEncoding characterSetResults charSet collation_connection connectionCollation
  user password database databaseName instance instanceName currentSchema
  zeroDateTimeBehaviorValue stringtype applicationName appName selectMethod sendStringParametersAsUnicode useLOBs`;
